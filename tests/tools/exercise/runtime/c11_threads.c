/* 评分时链进测试程序：把 <threads.h> 的函数转给对应的 pthread 函数。
 *
 * glibc 在内部也是这样做的，却绕过了 sanitizer 和 spy 的拦截：TSan 遇到 thrd_create
 * 创建的线程会崩溃，也看不见 mtx_lock 加的锁。两套类型在 glibc 里布局相同。 */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <threads.h>

static int outcome(int error) {
  switch (error) {
    case 0:
      return thrd_success;
    case EBUSY:
      return thrd_busy;
    case ETIMEDOUT:
      return thrd_timedout;
    default:
      return thrd_error;
  }
}

/* 入口返回的 int 被当作指针带回来，thrd_join 再把它变回去。 */
int thrd_create(thrd_t* thr, thrd_start_t func, void* arg) {
  void* (*entry)(void*) = (void* (*)(void*))(void (*)(void))func;
  return outcome(pthread_create(thr, NULL, entry, arg));
}

int thrd_join(thrd_t thr, int* res) {
  void* returned = NULL;
  int error = pthread_join(thr, &returned);
  if (res != NULL)
    *res = (int)(intptr_t)returned;
  return outcome(error);
}

int thrd_detach(thrd_t thr) {
  return outcome(pthread_detach(thr));
}

void call_once(once_flag* flag, void (*func)(void)) {
  pthread_once((pthread_once_t*)flag, func);
}

int mtx_init(mtx_t* mutex, int type) {
  pthread_mutexattr_t attr;
  pthread_mutexattr_init(&attr);
  if (type & mtx_recursive)
    pthread_mutexattr_settype(&attr, PTHREAD_MUTEX_RECURSIVE);
  return outcome(pthread_mutex_init((pthread_mutex_t*)mutex, &attr));
}

int mtx_lock(mtx_t* mutex) {
  return outcome(pthread_mutex_lock((pthread_mutex_t*)mutex));
}

int mtx_trylock(mtx_t* mutex) {
  return outcome(pthread_mutex_trylock((pthread_mutex_t*)mutex));
}

int mtx_timedlock(mtx_t* mutex, const struct timespec* time_point) {
  return outcome(pthread_mutex_timedlock((pthread_mutex_t*)mutex, time_point));
}

int mtx_unlock(mtx_t* mutex) {
  return outcome(pthread_mutex_unlock((pthread_mutex_t*)mutex));
}

void mtx_destroy(mtx_t* mutex) {
  pthread_mutex_destroy((pthread_mutex_t*)mutex);
}

/* 条件变量的先后都来自它的锁，所以只有等待需要转交。 */
int cnd_wait(cnd_t* cond, mtx_t* mutex) {
  return outcome(
      pthread_cond_wait((pthread_cond_t*)cond, (pthread_mutex_t*)mutex));
}

int cnd_timedwait(cnd_t* cond, mtx_t* mutex,
                  const struct timespec* time_point) {
  return outcome(pthread_cond_timedwait((pthread_cond_t*)cond,
                                        (pthread_mutex_t*)mutex, time_point));
}
