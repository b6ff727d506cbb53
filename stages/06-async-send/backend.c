/**
 * @file
 * @brief 循环在内核里的那一半：一个 epoll 实例，盯着唤醒描述符。
 */
#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <fatal.h>
#include <loop.h>

/** 创建一个等待 fd 可读的 epoll 实例。返回它的描述符或错误码。 */
static int open_epoll(int fd) {
  struct epoll_event readable = {.events = EPOLLIN};
  int epoll_fd = epoll_create1(EPOLL_CLOEXEC);
  if (epoll_fd < 0)
    return -errno;

  if (epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &readable) != 0) {
    int err = -errno;
    close(epoll_fd);
    return err;
  }
  return epoll_fd;
}

/**
 * 打开循环要用的描述符。返回 0 或错误码；失败时一个描述符也不留下。
 * @context 循环线程，不持锁。
 */
int uv__backend_open(uv_loop_t* loop) {
  int err = uv__wakeup_open(&loop->wakeup);
  if (err != 0)
    return err;

  loop->backend_fd = open_epoll(loop->wakeup.read_fd);
  if (loop->backend_fd < 0) {
    uv__wakeup_close(&loop->wakeup);
    return loop->backend_fd;
  }
  return 0;
}

/**
 * 关闭循环的描述符，并忘掉它们的编号：这些编号很快会分给别的文件。
 * @context 循环线程，不持锁。
 */
void uv__backend_close(uv_loop_t* loop) {
  close(loop->backend_fd);
  uv__wakeup_close(&loop->wakeup);
  loop->backend_fd = -1;
}

/**
 * 等唤醒描述符可读，最多等 timeout 毫秒，-1 表示不限。超时或被信号打断都返回 false。
 * @context 循环线程，不持锁。
 */
bool uv__backend_wait(uv_loop_t* loop, int timeout) {
  struct epoll_event event;
  int ready = epoll_wait(loop->backend_fd, &event, 1, timeout);
  if (ready < 0 && errno != EINTR)
    uv__check(errno, "epoll_wait");
  return ready > 0;
}
