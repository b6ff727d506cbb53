/**
 * @file
 * @brief poll 句柄：把一个观察者包成句柄，交给使用者。这里不用线程池，也不用锁。
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>

#include <io.h>
#include <loop.h>
#include <queue.h>

/** 使用者可以等的全部事件。 */
#define ALL_EVENTS (UV_READABLE | UV_WRITABLE | UV_DISCONNECT | UV_PRIORITIZED)

/** 把使用者的事件位换成 epoll 的。 */
static unsigned to_epoll(int events) {
  return (events & UV_READABLE ? EPOLLIN : 0) |
         (events & UV_WRITABLE ? EPOLLOUT : 0) |
         (events & UV_DISCONNECT ? EPOLLRDHUP : 0) |
         (events & UV_PRIORITIZED ? EPOLLPRI : 0);
}

/** 把 epoll 的事件位换成使用者的。 */
static int from_epoll(unsigned events) {
  return (events & EPOLLIN ? UV_READABLE : 0) |
         (events & EPOLLOUT ? UV_WRITABLE : 0) |
         (events & EPOLLRDHUP ? UV_DISCONNECT : 0) |
         (events & EPOLLPRI ? UV_PRIORITIZED : 0);
}

/**
 * 停下句柄，此后就可以关闭描述符。已经就绪、还没轮到回调的，也不再回调。总是返回 0。
 * @context 循环线程，不持锁。
 */
int uv_poll_stop(uv_poll_t* handle) {
  uv__io_stop(handle->loop, &handle->io_watcher);
  uv__handle_set((uv_handle_t*)handle, UV_HANDLE_ACTIVE, false);
  return 0;
}

/**
 * poll 句柄关闭时，停下就够了。描述符是使用者的，不替他关。
 * @context 循环线程，不持锁；由 uv_close 调用。
 */
static void uv__poll_close(uv_handle_t* handle) {
  uv_poll_stop((uv_poll_t*)handle);
}

/**
 * 观察者的回调。出错的描述符永远就绪，不停下句柄，循环就再也睡不着了。
 * @context 循环线程，不持锁。
 */
static void uv__poll_io(uv_loop_t* loop, uv__io_t* w, unsigned events) {
  uv_poll_t* handle = container_of(w, uv_poll_t, io_watcher);
  /* sysfs 用 EPOLLERR 加 EPOLLPRI 表示“内容变了”，那不是错误。 */
  bool has_failed = (events & EPOLLERR) && !(events & EPOLLPRI);

  (void)loop;
  if (has_failed)
    uv_poll_stop(handle);
  if (handle->poll_cb != NULL)
    handle->poll_cb(handle, has_failed ? UV_EBADF : 0,
                    has_failed ? 0 : from_epoll(events));
}

/** 让 fd 上的读写不再阻塞。返回 0 或错误码。 */
static int set_nonblocking(int fd) {
  int flags = fcntl(fd, F_GETFL);
  return flags < 0 || fcntl(fd, F_SETFL, flags | O_NONBLOCK) != 0 ? -errno : 0;
}

/**
 * 初始化句柄，并把 fd 设成非阻塞的。句柄还不活动；失败了就不必关闭它。
 * @return 0；普通文件和目录是 UV_EPERM；循环已经在观察 fd 时是 UV_EEXIST；或者别的错误码。
 * @context 循环线程，不持锁。
 */
int uv_poll_init(uv_loop_t* loop, uv_poll_t* handle, int fd) {
  int err = uv__io_check_fd(loop, fd);
  if (err == 0)
    err = set_nonblocking(fd);
  if (err != 0)
    return err;

  uv__handle_init(loop, (uv_handle_t*)handle, UV_POLL, uv__poll_close);
  uv__io_init(&handle->io_watcher, uv__poll_io, fd);
  handle->poll_cb = NULL;
  return 0;
}

/**
 * 同 uv_poll_init。只有在 Windows 上，套接字才不是描述符。
 * @context 循环线程，不持锁。
 */
int uv_poll_init_socket(uv_loop_t* loop, uv_poll_t* handle,
                        uv_os_sock_t socket) {
  return uv_poll_init(loop, handle, socket);
}

/**
 * 只要 events 里有一件事成立，每一轮都调用 cb。已经启动的改等新的事件；events 是 0 就停下。
 * @return 0；别的句柄在观察同一个描述符时是 UV_EEXIST；事件不认识或句柄已经关闭时是
 *         UV_EINVAL；或者内核给的错误码，这时句柄是停着的。
 * @context 循环线程，不持锁。
 */
int uv_poll_start(uv_poll_t* handle, int events, uv_poll_cb cb) {
  if ((events & ~ALL_EVENTS) != 0 || uv_is_closing((uv_handle_t*)handle))
    return UV_EINVAL;

  uv_poll_stop(handle);
  if (events == 0) {
    int state = uv__io_check_fd(handle->loop, handle->io_watcher.fd);
    return state == UV_EEXIST ? UV_EEXIST : 0;
  }
  int err = uv__io_start(handle->loop, &handle->io_watcher, to_epoll(events));
  if (err != 0)
    return err;
  handle->poll_cb = cb;
  uv__handle_set((uv_handle_t*)handle, UV_HANDLE_ACTIVE, true);
  return 0;
}
