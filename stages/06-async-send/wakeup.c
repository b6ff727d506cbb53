/**
 * @file
 * @brief 唤醒描述符：把“有人叫你”变成 epoll 等得到的可读事件。
 *
 * 默认用 eventfd，定义了 UVPOOL_WAKEUP_PIPE 则用管道。写什么都行，要紧的只是可不可读。
 */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <fatal.h>
#include <loop.h>

/**
 * 打开一个非阻塞的唤醒描述符。返回 0 或错误码。
 * @context 循环线程，不持锁。
 */
int uv__wakeup_open(struct uv__wakeup* wakeup) {
  int fds[2];
#ifdef UVPOOL_WAKEUP_PIPE
  if (pipe2(fds, O_NONBLOCK | O_CLOEXEC) != 0)
    return -errno;
#else
  fds[0] = fds[1] = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
  if (fds[0] < 0)
    return -errno;
#endif
  *wakeup = (struct uv__wakeup){.read_fd = fds[0], .write_fd = fds[1]};
  return 0;
}

/**
 * 关闭唤醒描述符，并忘掉它的编号。
 * @context 循环线程，不持锁；不能还有线程在发送。
 */
void uv__wakeup_close(struct uv__wakeup* wakeup) {
  if (wakeup->write_fd != wakeup->read_fd)
    close(wakeup->write_fd);
  close(wakeup->read_fd);
  wakeup->read_fd = wakeup->write_fd = -1;
}

/**
 * 让描述符变得可读。写满了（EAGAIN）也算成功：那说明它已经可读。
 * @context 任何线程或信号处理函数，不必持锁。
 */
void uv__wakeup_send(const struct uv__wakeup* wakeup) {
  const uint64_t one = 1;
  int saved_errno = errno; /* 被信号打断的代码可能正要读 errno。 */

  if (write(wakeup->write_fd, &one, sizeof(one)) < 0 && errno != EAGAIN)
    uv__check(errno, "write");
  errno = saved_errno;
}

/**
 * 把描述符读空，让它不再可读。
 * @context 循环线程，不持锁。
 */
void uv__wakeup_drain(const struct uv__wakeup* wakeup) {
  char discard[512];
  ssize_t size;

  do
    size = read(wakeup->read_fd, discard, sizeof(discard));
  while (size == sizeof(discard));
  if (size < 0 && errno != EAGAIN)
    uv__check(errno, "read");
}
