/**
 * @file
 * @brief 线程的创建、等待、命名和睡眠。
 */
#include <limits.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include <fatal.h>
#include <uv.h>

/** 栈的下限：系统的要求，而且至少要放得下信号处理函数的现场。 */
static size_t least_stack_size(void) {
  return PTHREAD_STACK_MIN > 8192 ? (size_t)PTHREAD_STACK_MIN : 8192;
}

/** 默认的栈大小：此刻的 `ulimit -s`；它不限或者太小，就用 2 MiB。 */
static size_t default_stack_size(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= SIZE_MAX ||
      limit.rlim_cur < least_stack_size())
    return (size_t)2 << 20;
  return limit.rlim_cur;
}

/** 按 options 定下栈的大小，调整成系统接受的值：不小于下限，且是整数页。 */
static size_t stack_size(const uv_thread_options_t* options) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t size =
      options->flags & UV_THREAD_HAS_STACK_SIZE ? options->stack_size : 0;

  if (size == 0)
    size = default_stack_size();
  if (size < least_stack_size())
    size = least_stack_size();
  return (size + page - 1) / page * page;
}

/** 按 options 创建线程，让它执行 entry(arg)。返回 0 或错误码。 */
int uv_thread_create_ex(uv_thread_t* tid, const uv_thread_options_t* options,
                        uv_thread_cb entry, void* arg) {
  /* pthread 要求入口返回 void*。没有人读这个返回值，在 Linux 上可以直接转换。 */
  void* (*start)(void*) = (void* (*)(void*))(void (*)(void))entry;
  pthread_attr_t attr;

  uv__check(pthread_attr_init(&attr), "pthread_attr_init");
  int err = pthread_attr_setstacksize(&attr, stack_size(options));
  if (err == 0)
    err = pthread_create(tid, &attr, start, arg);
  pthread_attr_destroy(&attr);
  return -err;
}

/** 用默认选项创建线程。返回 0 或错误码。 */
int uv_thread_create(uv_thread_t* tid, uv_thread_cb entry, void* arg) {
  const uv_thread_options_t defaults = {.flags = UV_THREAD_NO_FLAGS};
  return uv_thread_create_ex(tid, &defaults, entry, arg);
}

/** 等线程结束，并回收它的资源。返回 0 或错误码。 */
int uv_thread_join(uv_thread_t* tid) {
  return -pthread_join(*tid, NULL);
}

/** 给当前线程起名，供 top、gdb 显示；内核只保留前 15 个字节。返回 0 或错误码。 */
int uv_thread_setname(const char* name) {
  if (name == NULL)
    return UV_EINVAL;
  return prctl(PR_SET_NAME, name) == 0 ? 0 : -errno;
}

/** 让当前线程睡 msec 毫秒。定下的是醒来的时刻，所以被信号打断多少次都不走样。 */
void uv_sleep(unsigned int msec) {
  const long long second = 1000000000;
  struct timespec until;

  clock_gettime(CLOCK_MONOTONIC, &until);
  long long nanoseconds = until.tv_nsec + msec * 1000000LL;
  until.tv_sec += nanoseconds / second;
  until.tv_nsec = nanoseconds % second;
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
    continue;
}
