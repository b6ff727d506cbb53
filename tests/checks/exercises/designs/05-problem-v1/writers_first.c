/* “不让写者挨饿的读写锁”的一份答案，想自己写的请先别看。有写者在等，读者就不进。 */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#include <rw_lock.h>

struct rw_lock {
  pthread_mutex_t mutex;
  pthread_cond_t may_read, may_write;
  int readers, waiting_writers;
  bool is_written;
};

struct rw_lock* rw_lock_create(void) {
  struct rw_lock* l = calloc(1, sizeof(*l));
  pthread_mutex_init(&l->mutex, NULL);
  pthread_cond_init(&l->may_read, NULL);
  pthread_cond_init(&l->may_write, NULL);
  return l;
}

void rw_lock_begin_read(struct rw_lock* l) {
  pthread_mutex_lock(&l->mutex);
  while (l->is_written || l->waiting_writers > 0)
    pthread_cond_wait(&l->may_read, &l->mutex);
  l->readers++;
  pthread_mutex_unlock(&l->mutex);
}

void rw_lock_end_read(struct rw_lock* l) {
  pthread_mutex_lock(&l->mutex);
  if (--l->readers == 0)
    pthread_cond_signal(&l->may_write);
  pthread_mutex_unlock(&l->mutex);
}

void rw_lock_begin_write(struct rw_lock* l) {
  pthread_mutex_lock(&l->mutex);
  l->waiting_writers++;
  while (l->is_written || l->readers > 0)
    pthread_cond_wait(&l->may_write, &l->mutex);
  l->waiting_writers--;
  l->is_written = true;
  pthread_mutex_unlock(&l->mutex);
}

void rw_lock_end_write(struct rw_lock* l) {
  pthread_mutex_lock(&l->mutex);
  l->is_written = false;
  if (l->waiting_writers > 0)
    pthread_cond_signal(&l->may_write);
  else
    pthread_cond_broadcast(&l->may_read);
  pthread_mutex_unlock(&l->mutex);
}

void rw_lock_destroy(struct rw_lock* l) {
  free(l);
}
