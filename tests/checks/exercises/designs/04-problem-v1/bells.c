/* “等待组”的一份答案，想自己写的请先别看。每个等待者在自己的栈上放一个信号量。 */
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>

#include <wait_group.h>

struct waiter {
  struct waiter* next;
  sem_t bell;
};

struct wait_group {
  pthread_mutex_t mutex;
  int count;
  struct waiter* waiters;
};

struct wait_group* wait_group_create(void) {
  struct wait_group* g = malloc(sizeof(*g));
  *g = (struct wait_group){.mutex = PTHREAD_MUTEX_INITIALIZER};
  return g;
}

void wait_group_add(struct wait_group* g, int count) {
  pthread_mutex_lock(&g->mutex);
  g->count += count;
  pthread_mutex_unlock(&g->mutex);
}

void wait_group_done(struct wait_group* g) {
  struct waiter* waiter = NULL;
  pthread_mutex_lock(&g->mutex);
  if (--g->count == 0) {
    waiter = g->waiters;
    g->waiters = NULL;
  }
  pthread_mutex_unlock(&g->mutex);
  while (waiter != NULL) {
    struct waiter* next = waiter->next;
    sem_post(&waiter->bell);
    waiter = next;
  }
}

void wait_group_wait(struct wait_group* g) {
  struct waiter me;
  sem_init(&me.bell, 0, 0);
  pthread_mutex_lock(&g->mutex);
  bool must_wait = g->count > 0;
  if (must_wait) {
    me.next = g->waiters;
    g->waiters = &me;
  }
  pthread_mutex_unlock(&g->mutex);
  if (must_wait)
    sem_wait(&me.bell);
}

void wait_group_destroy(struct wait_group* g) {
  free(g);
}
