/* “不让写者挨饿的读写锁”的一份答案，想自己写的请先别看。人人取号，先来先进。 */
#include <pthread.h>
#include <stdlib.h>

#include <rw_lock.h>

struct rw_lock {
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  unsigned next_ticket, serving, readers;
};

struct rw_lock* rw_lock_create(void) {
  struct rw_lock* l = calloc(1, sizeof(*l));
  pthread_mutex_init(&l->mutex, NULL);
  pthread_cond_init(&l->changed, NULL);
  return l;
}

void rw_lock_begin_read(struct rw_lock* l) {
  pthread_mutex_lock(&l->mutex);
  unsigned ticket = l->next_ticket++;
  while (l->serving != ticket)
    pthread_cond_wait(&l->changed, &l->mutex);
  l->readers++;
  l->serving++;
  pthread_cond_broadcast(&l->changed);
  pthread_mutex_unlock(&l->mutex);
}

void rw_lock_end_read(struct rw_lock* l) {
  pthread_mutex_lock(&l->mutex);
  l->readers--;
  pthread_cond_broadcast(&l->changed);
  pthread_mutex_unlock(&l->mutex);
}

void rw_lock_begin_write(struct rw_lock* l) {
  pthread_mutex_lock(&l->mutex);
  unsigned ticket = l->next_ticket++;
  while (l->serving != ticket || l->readers > 0)
    pthread_cond_wait(&l->changed, &l->mutex);
  pthread_mutex_unlock(&l->mutex);
}

void rw_lock_end_write(struct rw_lock* l) {
  pthread_mutex_lock(&l->mutex);
  l->serving++;
  pthread_cond_broadcast(&l->changed);
  pthread_mutex_unlock(&l->mutex);
}

void rw_lock_destroy(struct rw_lock* l) {
  free(l);
}
