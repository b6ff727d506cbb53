/**
 * @file
 * @brief 观察者：记下哪个描述符归谁管，就绪了就调用谁。
 *
 * 一个观察者启动着，当且仅当 watchers 里以它的描述符为下标的那一项指向它。
 * 只有启动着的观察者才会在就绪队列里，所以停下之后不再有回调，哪怕内核已经报告过它。
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>

#include <io.h>
#include <queue.h>
#include <uv/errors.h>

/** 准备一个还没有启动的观察者。 */
void uv__io_init(uv__io_t* w, uv__io_cb cb, int fd) {
  *w = (uv__io_t){.fd = fd, .cb = cb};
  QUEUE_INIT(&w->ready_node);
}

/**
 * 正在观察 fd 的观察者，没有就是 NULL。
 * @context 循环线程，不持锁。
 */
static uv__io_t* watcher_of(const uv_loop_t* loop, int fd) {
  return (unsigned)fd < loop->nwatchers ? loop->watchers[fd] : NULL;
}

/**
 * 修改 epoll 里的登记。交给内核的是编号，不是指针：登记可能比观察者活得久。
 * @context 循环线程，不持锁。
 */
static int tell_kernel(uv_loop_t* loop, int op, int fd, unsigned events) {
  struct epoll_event event = {.events = events, .data.fd = fd};
  return epoll_ctl(loop->backend_fd, op, fd, &event) == 0 ? 0 : -errno;
}

/**
 * fd 能不能观察？只有内核知道，所以登记一下再撤销。返回 0 或错误码。
 * @context 循环线程，不持锁。
 */
int uv__io_check_fd(uv_loop_t* loop, int fd) {
  if (watcher_of(loop, fd) != NULL)
    return UV_EEXIST;

  int err = tell_kernel(loop, EPOLL_CTL_ADD, fd, EPOLLIN);
  bool is_registered = err == 0 || err == UV_EEXIST; /* 后者是没撤销掉的。 */
  return is_registered ? tell_kernel(loop, EPOLL_CTL_DEL, fd, 0) : err;
}

/**
 * 让 watchers 装得下 fd。返回 0 或 UV_ENOMEM。
 * @context 循环线程，不持锁。
 */
static int make_room(uv_loop_t* loop, int fd) {
  if ((unsigned)fd < loop->nwatchers)
    return 0;

  unsigned length = 2 * (unsigned)fd + 1;
  uv__io_t** watchers = calloc(length, sizeof(uv__io_t*));
  if (watchers == NULL)
    return UV_ENOMEM;
  for (unsigned i = 0; i < loop->nwatchers; i++)
    watchers[i] = loop->watchers[i];
  free(loop->watchers);
  loop->watchers = watchers;
  loop->nwatchers = length;
  return 0;
}

/**
 * 启动一个停着的观察者，events 不能是 0。返回 0 或错误码；失败时它仍然停着。
 * @context 循环线程，不持锁。
 */
int uv__io_start(uv_loop_t* loop, uv__io_t* w, unsigned events) {
  int err = watcher_of(loop, w->fd) ? UV_EEXIST : make_room(loop, w->fd);
  if (err == 0)
    err = tell_kernel(loop, EPOLL_CTL_ADD, w->fd, events);
  if (err != 0)
    return err;

  w->events = events;
  loop->watchers[w->fd] = w;
  loop->nfds++;
  return 0;
}

/**
 * 停下观察者。已经就绪、还没轮到回调的，也不再回调。本来就停着的不受影响。
 * @context 循环线程，不持锁。
 */
void uv__io_stop(uv_loop_t* loop, uv__io_t* w) {
  if (w->events == 0)
    return; /* 这个编号现在也许归别人管。 */

  w->events = 0;
  loop->watchers[w->fd] = NULL;
  loop->nfds--;
  uv__io_unmark(w);
  if (loop->backend_fd >= 0) /* 使用者抢先关了描述符会失败，那也无法补救。 */
    tell_kernel(loop, EPOLL_CTL_DEL, w->fd, 0);
}

/**
 * 把启动着的观察者登记到一个新的 epoll 实例里，已经关掉的描述符除外。返回 0 或错误码。
 * @context 循环线程，不持锁。
 */
int uv__io_rearm(uv_loop_t* loop) {
  for (unsigned fd = 0; fd < loop->nwatchers; fd++) {
    const uv__io_t* w = loop->watchers[fd];
    int err = w ? tell_kernel(loop, EPOLL_CTL_ADD, w->fd, w->events) : 0;
    if (err != 0 && err != UV_EBADF)
      return err;
  }
  return 0;
}

/**
 * 内核说 fd 就绪了：让它的观察者排进就绪队列。没有观察者就返回 false。
 * @context 循环线程，不持锁。
 */
bool uv__io_mark_ready(uv_loop_t* loop, int fd, unsigned revents) {
  uv__io_t* w = watcher_of(loop, fd);
  if (w == NULL)
    return false;

  /* 光说出错或挂断，只等读写的回调不知道该做什么；请它去读写一次，自然就明白了。 */
  bool is_bare = revents == EPOLLERR || revents == EPOLLHUP;
  w->revents = is_bare ? revents | w->events : revents;
  if (QUEUE_EMPTY(&w->ready_node))
    QUEUE_INSERT_TAIL(&loop->ready_watchers, &w->ready_node);
  return true;
}

/**
 * 观察者要是在就绪队列里，就让它出来。
 * @context 循环线程，不持锁。
 */
void uv__io_unmark(uv__io_t* w) {
  QUEUE_REMOVE(&w->ready_node);
  QUEUE_INIT(&w->ready_node);
}

/**
 * 逐个调用就绪的观察者。回调可以停下任何一个观察者，所以每次都重新取队首。
 * @context 循环线程，不持锁。
 */
void uv__io_dispatch(uv_loop_t* loop) {
  while (!QUEUE_EMPTY(&loop->ready_watchers)) {
    QUEUE* node = queue_pop(&loop->ready_watchers);
    uv__io_t* w = QUEUE_DATA(node, uv__io_t, ready_node);
    w->cb(loop, w, w->revents);
  }
}
