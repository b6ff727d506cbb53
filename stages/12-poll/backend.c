/**
 * @file
 * @brief 循环在内核里的那一半：一个 epoll 实例，盯着所有观察者的描述符。
 *
 * uv_loop_fork 靠先关后开换一套描述符，所以这两步都不能弄丢使用者的观察者。
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <fatal.h>
#include <io.h>
#include <loop.h>
#include <queue.h>
#include <signals.h>

/** 一次最多取回多少个就绪的描述符。更多的，内核会留到下一次先报告。 */
#define MAX_EVENTS 1024

/**
 * 唤醒描述符可读了。
 * @context 循环线程，不持锁。
 */
static void on_wakeup(uv_loop_t* loop, uv__io_t* w, unsigned events) {
  (void)w, (void)events;
  uv__wakeup_drain(&loop->wakeup);
  uv__async_io(loop);
}

/**
 * 创建 epoll 实例，登记原有的观察者，再启动唤醒描述符的那一个。返回 0 或错误码。
 * @context 循环线程，不持锁。
 */
static int open_epoll(uv_loop_t* loop) {
  QUEUE_INIT(&loop->ready_watchers);
  uv__io_init(&loop->async_io_watcher, on_wakeup, loop->wakeup.read_fd);
  loop->backend_fd = epoll_create1(EPOLL_CLOEXEC);
  if (loop->backend_fd < 0)
    return -errno;

  int err = uv__io_rearm(loop);
  return err != 0 ? err : uv__io_start(loop, &loop->async_io_watcher, EPOLLIN);
}

/**
 * 打开循环要用的描述符。返回 0 或错误码；失败时一个描述符也不留下。
 * @context 循环线程，不持锁。
 */
int uv__backend_open(uv_loop_t* loop) {
  int err = uv__wakeup_open(&loop->wakeup);
  if (err != 0)
    return err;

  err = open_epoll(loop);
  if (err == 0)
    uv__signal_resume(loop);
  else
    uv__backend_close(loop);
  return err;
}

/**
 * 关闭循环的描述符，并忘掉它们的编号：这些编号很快会分给别的文件。
 * @context 循环线程，不持锁。
 */
void uv__backend_close(uv_loop_t* loop) {
  uv__signal_suspend(loop);
  close(loop->backend_fd); /* 先关它：子进程里撤销的登记，也是父进程的登记。 */
  loop->backend_fd = -1;
  uv__io_stop(loop, &loop->async_io_watcher);
  uv__wakeup_close(&loop->wakeup);
  if (loop->nfds == 0) {
    free(loop->watchers);
    loop->watchers = NULL;
    loop->nwatchers = 0;
  }
}

/**
 * 调用 epoll_wait。剖析器不停地发 SIGPROF，使用者可以要求别为它醒来。
 * @context 循环线程，不持锁。
 */
static int ask_kernel(uv_loop_t* loop, struct epoll_event* events,
                      int timeout) {
  sigset_t mask;

  if (!loop->blocks_sigprof)
    return epoll_wait(loop->backend_fd, events, MAX_EVENTS, timeout);
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  sigaddset(&mask, SIGPROF);
  return epoll_pwait(loop->backend_fd, events, MAX_EVENTS, timeout, &mask);
}

/**
 * 最多等 timeout 毫秒（-1 表示不限），把就绪的观察者排进就绪队列，但不回调。
 * 超时或被信号打断都返回 false。
 * @context 循环线程，不持锁。
 */
bool uv__backend_wait(uv_loop_t* loop, int timeout) {
  struct epoll_event events[MAX_EVENTS];
  bool found = false;

  int count = ask_kernel(loop, events, timeout);
  if (count < 0 && errno != EINTR)
    uv__check(errno, "epoll_wait");
  for (int i = 0; i < count; i++)
    found |= uv__io_mark_ready(loop, events[i].data.fd, events[i].events);
  return found;
}
