/**
 * @file
 * @brief 其余的线程函数和同步原语。约定同 sync.c：返回 0 或错误码，用法错误就终止进程。
 */
#include <stdio.h>

#include <fatal.h>
#include <uv.h>

/** 当前的线程。 */
uv_thread_t uv_thread_self(void) {
  return pthread_self();
}

/** 两者是不是同一个线程。 */
int uv_thread_equal(const uv_thread_t* a, const uv_thread_t* b) {
  return pthread_equal(*a, *b);
}

/** 让线程结束时自己回收资源，此后不能再等它。 */
int uv_thread_detach(uv_thread_t* tid) {
  return -pthread_detach(*tid);
}

/** 取线程的名字，放不下就截短。 */
int uv_thread_getname(uv_thread_t* tid, char* name, size_t size) {
  char whole[16];
  if (name == NULL || size == 0)
    return UV_EINVAL;

  int err = pthread_getname_np(*tid, whole, sizeof(whole));
  if (err == 0)
    snprintf(name, size, "%s", whole);
  return -err;
}

/** 创建一个键，它在每个线程里的值起初都是 NULL。 */
int uv_key_create(uv_key_t* key) {
  return -pthread_key_create(key, NULL);
}

/** 删除一个键。 */
void uv_key_delete(uv_key_t* key) {
  uv__check(pthread_key_delete(*key), "pthread_key_delete");
}

/** 键在当前线程里的值。 */
void* uv_key_get(uv_key_t* key) {
  return pthread_getspecific(*key);
}

/** 设置键在当前线程里的值。 */
void uv_key_set(uv_key_t* key, void* value) {
  uv__check(pthread_setspecific(*key, value), "pthread_setspecific");
}

/** 初始化一把同一个线程可以重复加的锁；加几次就要解几次。 */
int uv_mutex_init_recursive(uv_mutex_t* mutex) {
  pthread_mutexattr_t attr;

  pthread_mutexattr_init(&attr);
  pthread_mutexattr_settype(&attr, PTHREAD_MUTEX_RECURSIVE);
  int err = pthread_mutex_init(mutex, &attr);
  pthread_mutexattr_destroy(&attr);
  return -err;
}

/** 把试着加锁的结果换成 0 或 UV_EBUSY。 */
static int locked_or_busy(int err, const char* call) {
  if (err == EBUSY || err == EAGAIN)
    return UV_EBUSY;
  uv__check(err, call);
  return 0;
}

/** 加锁；锁在别人手里就返回 UV_EBUSY。 */
int uv_mutex_trylock(uv_mutex_t* mutex) {
  return locked_or_busy(pthread_mutex_trylock(mutex), "pthread_mutex_trylock");
}

/** 把计数减一；它是 0 就返回 UV_EAGAIN。 */
int uv_sem_trywait(uv_sem_t* sem) {
  while (sem_trywait(sem) != 0) {
    if (errno == EAGAIN)
      return UV_EAGAIN;
    if (errno != EINTR)
      uv__check(errno, "sem_trywait");
  }
  return 0;
}

/** 同 uv_cond_wait，但最多等 timeout 纳秒，到时返回 UV_ETIMEDOUT。 */
int uv_cond_timedwait(uv_cond_t* cond, uv_mutex_t* mutex, uint64_t timeout) {
  const uint64_t second = 1000000000;
  const uint64_t latest =
      INT32_MAX * second; /* 开机后 68 年，time_t 总放得下 */
  uint64_t deadline = MIN(uv_hrtime() + MIN(timeout, latest), latest);
  const struct timespec until = {.tv_sec = (time_t)(deadline / second),
                                 .tv_nsec = (long)(deadline % second)};

  int err = pthread_cond_timedwait(cond, mutex, &until);
  if (err != ETIMEDOUT)
    uv__check(err, "pthread_cond_timedwait");
  return -err;
}

/** 初始化读写锁：读者可以有许多个，写者只能独占。 */
int uv_rwlock_init(uv_rwlock_t* rwlock) {
  return -pthread_rwlock_init(rwlock, NULL);
}

/** 销毁一把没有人持有的读写锁。 */
void uv_rwlock_destroy(uv_rwlock_t* rwlock) {
  uv__check(pthread_rwlock_destroy(rwlock), "pthread_rwlock_destroy");
}

/** 加读锁；有写者就等。 */
void uv_rwlock_rdlock(uv_rwlock_t* rwlock) {
  uv__check(pthread_rwlock_rdlock(rwlock), "pthread_rwlock_rdlock");
}

/** 加读锁；有写者就返回 UV_EBUSY。 */
int uv_rwlock_tryrdlock(uv_rwlock_t* rwlock) {
  return locked_or_busy(pthread_rwlock_tryrdlock(rwlock),
                        "pthread_rwlock_tryrdlock");
}

/** 解开读锁。 */
void uv_rwlock_rdunlock(uv_rwlock_t* rwlock) {
  uv__check(pthread_rwlock_unlock(rwlock), "pthread_rwlock_unlock");
}

/** 加写锁；有别人就等。 */
void uv_rwlock_wrlock(uv_rwlock_t* rwlock) {
  uv__check(pthread_rwlock_wrlock(rwlock), "pthread_rwlock_wrlock");
}

/** 加写锁；有别人就返回 UV_EBUSY。 */
int uv_rwlock_trywrlock(uv_rwlock_t* rwlock) {
  return locked_or_busy(pthread_rwlock_trywrlock(rwlock),
                        "pthread_rwlock_trywrlock");
}

/** 解开写锁。 */
void uv_rwlock_wrunlock(uv_rwlock_t* rwlock) {
  uv__check(pthread_rwlock_unlock(rwlock), "pthread_rwlock_unlock");
}

/** 初始化一道要等 count 个线程的栅栏。 */
int uv_barrier_init(uv_barrier_t* barrier, unsigned int count) {
  return -pthread_barrier_init(barrier, NULL, count);
}

/** 等大家到齐。恰好有一个线程得到 1，可以由它来收尾；其余的得到 0。 */
int uv_barrier_wait(uv_barrier_t* barrier) {
  int result = pthread_barrier_wait(barrier);
  if (result == PTHREAD_BARRIER_SERIAL_THREAD)
    return 1;
  uv__check(result, "pthread_barrier_wait");
  return 0;
}

/** 销毁一道没有人在等的栅栏。 */
void uv_barrier_destroy(uv_barrier_t* barrier) {
  uv__check(pthread_barrier_destroy(barrier), "pthread_barrier_destroy");
}
