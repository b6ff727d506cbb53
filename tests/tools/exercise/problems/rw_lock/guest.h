/* 听主线程指挥的读者和写者：拿到锁就一直拿着，叫它走才走。 */
#pragma once

#include <semaphore.h>

#include <program.h>
#include <rw_lock.h>

struct guest {
  atomic_bool is_inside;
  sem_t may_leave;
  pthread_t thread;
};

static struct rw_lock* lock;

static inline void stay(struct guest* guest) {
  guest->is_inside = true;
  sem_wait(&guest->may_leave);
  guest->is_inside = false;
}

static inline void* reader(void* guest) {
  rw_lock_begin_read(lock);
  stay(guest);
  rw_lock_end_read(lock);
  return NULL;
}

static inline void* writer(void* guest) {
  rw_lock_begin_write(lock);
  stay(guest);
  rw_lock_end_write(lock);
  return NULL;
}

/* role 是 reader 或 writer。返回时，它要么拿到了锁，要么睡下在等。 */
static inline void arrive(struct guest* guest, void* (*role)(void*)) {
  sem_init(&guest->may_leave, 0, 0);
  guest->thread = spawn(role, guest);
  wait_until_quiet();
}

/* 让拿着锁的 guest 放开。返回时，该轮到的都已经拿到了锁。 */
static inline void leave(struct guest* guest) {
  sem_post(&guest->may_leave);
  join(guest->thread);
  wait_until_quiet();
}
