/* “不让写者挨饿的读写锁”的一份答案，想自己写的请先别看。只用信号量：在等的写者堵住入口。 */
#include <semaphore.h>
#include <stdlib.h>

#include <rw_lock.h>

struct rw_lock {
  sem_t entrance, room, counter;
  int readers;
};

struct rw_lock* rw_lock_create(void) {
  struct rw_lock* l = calloc(1, sizeof(*l));
  sem_init(&l->entrance, 0, 1);
  sem_init(&l->room, 0, 1);
  sem_init(&l->counter, 0, 1);
  return l;
}

void rw_lock_begin_read(struct rw_lock* l) {
  sem_wait(&l->entrance);
  sem_wait(&l->counter);
  if (l->readers++ == 0)
    sem_wait(&l->room);
  sem_post(&l->counter);
  sem_post(&l->entrance);
}

void rw_lock_end_read(struct rw_lock* l) {
  sem_wait(&l->counter);
  if (--l->readers == 0)
    sem_post(&l->room);
  sem_post(&l->counter);
}

void rw_lock_begin_write(struct rw_lock* l) {
  sem_wait(&l->entrance);
  sem_wait(&l->room);
  sem_post(&l->entrance);
}

void rw_lock_end_write(struct rw_lock* l) {
  sem_post(&l->room);
}

void rw_lock_destroy(struct rw_lock* l) {
  free(l);
}
