/**
 * @file
 * @brief 同步原语：只做一次、互斥锁、条件变量、信号量。
 *
 * 初始化返回 0 或错误码。其余操作只会因为用法错误而失败，那时共享状态已经不可信，所以直接终止进程。
 */
#include <fatal.h>
#include <uv.h>

/**
 * 对同一个 guard 只执行一次 callback。同时到来的调用者都等它执行完才返回。
 * @context 任何线程；不能在它自己的 callback 里调用。
 */
void uv_once(uv_once_t* guard, void (*callback)(void)) {
  uv__check(pthread_once(guard, callback), "pthread_once");
}

/**
 * 初始化互斥锁。
 * @context 任何线程，别的线程此时还不能用它。
 */
int uv_mutex_init(uv_mutex_t* mutex) {
  return -pthread_mutex_init(mutex, NULL);
}

/**
 * 销毁一把没有人持有的锁。
 * @context 任何线程，别的线程都已不再用它。
 */
void uv_mutex_destroy(uv_mutex_t* mutex) {
  uv__check(pthread_mutex_destroy(mutex), "pthread_mutex_destroy");
}

/**
 * 加锁；锁在别人手里就等。同一个线程不能重复加锁。
 * @context 任何线程；进入时不持有 mutex，返回时持有。
 */
void uv_mutex_lock(uv_mutex_t* mutex) {
  uv__check(pthread_mutex_lock(mutex), "pthread_mutex_lock");
}

/**
 * 解开自己持有的锁。
 * @context 持有 mutex 的那个线程；返回时不再持有。
 */
void uv_mutex_unlock(uv_mutex_t* mutex) {
  uv__check(pthread_mutex_unlock(mutex), "pthread_mutex_unlock");
}

/**
 * 初始化条件变量。限时的等待按单调时钟算，不受修改系统日期的影响。
 * @context 任何线程，别的线程此时还不能用它。
 */
int uv_cond_init(uv_cond_t* cond) {
  pthread_condattr_t attr;

  pthread_condattr_init(&attr);
  pthread_condattr_setclock(&attr, CLOCK_MONOTONIC);
  int err = pthread_cond_init(cond, &attr);
  pthread_condattr_destroy(&attr);
  return -err;
}

/**
 * 销毁一个没有人在等的条件变量。
 * @context 任何线程，别的线程都已不再用它。
 */
void uv_cond_destroy(uv_cond_t* cond) {
  uv__check(pthread_cond_destroy(cond), "pthread_cond_destroy");
}

/**
 * 放开 mutex 并睡下，两件事一步完成；醒来后重新拿到 mutex 才返回。
 * @context 任何线程；进入和返回时都持有 mutex，睡着时不持有。
 */
void uv_cond_wait(uv_cond_t* cond, uv_mutex_t* mutex) {
  uv__check(pthread_cond_wait(cond, mutex), "pthread_cond_wait");
}

/**
 * 唤醒一个正在等的线程。没有人在等，这次唤醒就不留任何痕迹。
 * @context 任何线程；持不持锁都可以，但改条件时必须持锁。
 */
void uv_cond_signal(uv_cond_t* cond) {
  uv__check(pthread_cond_signal(cond), "pthread_cond_signal");
}

/**
 * 唤醒所有正在等的线程。
 * @context 任何线程；持不持锁都可以，但改条件时必须持锁。
 */
void uv_cond_broadcast(uv_cond_t* cond) {
  uv__check(pthread_cond_broadcast(cond), "pthread_cond_broadcast");
}

/**
 * 初始化信号量，计数从 value 开始。
 * @context 任何线程，别的线程此时还不能用它。
 */
int uv_sem_init(uv_sem_t* sem, unsigned int value) {
  return sem_init(sem, 0, value) == 0 ? 0 : -errno;
}

/**
 * 销毁一个没有人在等的信号量。
 * @context 任何线程，别的线程都已不再用它。
 */
void uv_sem_destroy(uv_sem_t* sem) {
  if (sem_destroy(sem) != 0)
    uv__check(errno, "sem_destroy");
}

/**
 * 把计数加一。即使此刻没有人在等，这一次也会记下来。
 * @context 任何线程或信号处理函数，不必持锁。
 */
void uv_sem_post(uv_sem_t* sem) {
  if (sem_post(sem) != 0)
    uv__check(errno, "sem_post");
}

/**
 * 等到计数大于零，再把它减一。被信号打断就接着等。
 * @context 任何线程，不必持锁；等待时不会放开手里的锁。
 */
void uv_sem_wait(uv_sem_t* sem) {
  while (sem_wait(sem) != 0)
    if (errno != EINTR)
      uv__check(errno, "sem_wait");
}
