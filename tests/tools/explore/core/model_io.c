/**
 * @file
 * @brief eventfd、管道、套接字和 epoll 的替身。
 *
 * 描述符里只有一个计数；epoll 只会等可读，一个描述符只能登记在一处。
 * 管道和套接字不阻塞，也不传递内容，所以只给场景用。
 */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/types.h>

#include <model.h>

/** 最多打开几个描述符。编号不复用，所以用到已关闭的描述符总能发现。 */
#define MAX_FILES 32

/** 一个描述符。它的影子的 value 是可读的计数，对 epoll 实例是可读的描述符数。 */
struct file {
  struct file* target;      /**< 写的是谁的计数；已关闭时是 NULL */
  bool is_pipe;             /**< 计数的单位是字节 */
  bool is_blocking;         /**< 计数是 0 时，读它的线程要等 */
  bool is_epoll;            /**< 是 epoll 实例 */
  bool is_socket;           /**< 经过里不把它叫作 eventfd */
  struct file* epoll;       /**< 登记在哪个 epoll 实例里 */
  struct epoll_event event; /**< 登记的事件 */
};

static struct file files[MAX_FILES]; /**< 下标就是编号 */

/** 打开一个描述符。打开过的个数记在 files 末尾的影子里，每次执行自动归零。 */
static int open_file(bool is_pipe) {
  int fd = 3 + (int)shadow_of(files + MAX_FILES)->value++;
  if (fd >= MAX_FILES)
    fail("unsupported", NULL, 0, "这么多描述符");
  files[fd] = (struct file){.target = &files[fd], .is_pipe = is_pipe};
  remember((uint64_t)fd);
  return fd;
}

/** 最后一个打开过的描述符的后面。 */
static struct file* files_end(void) {
  return files + 3 + shadow_of(files + MAX_FILES)->value;
}

/** 找到一个开着的描述符。 */
static struct file* file_of(int fd) {
  if (fd >= 0 && fd < 3)
    fail("unsupported", NULL, 0, "标准输入输出的描述符");
  bool was_opened = fd >= 3 && fd < files_end() - files;
  if (!was_opened || files[fd].target == NULL)
    fail("misuse", NULL, 0, "用了一个没有打开或者已经关闭的描述符");
  return &files[fd];
}

/** 改写计数，盯着它的 epoll 实例跟着变。 */
static void set_count(struct file* file, long count) {
  struct cell* cell = shadow_of(file);
  if (file->epoll != NULL)
    shadow_of(file->epoll)->value += (count > 0) - (cell->value > 0);
  cell->value = count;
}

/** 把描述符改登记到 epoll；NULL 表示撤销。 */
static void set_epoll(struct file* file, struct file* epoll) {
  long count = shadow_of(file)->value;
  set_count(file, 0);
  file->epoll = epoll;
  set_count(file, count);
}

/** 在经过里记下一次读写。套接字的说法是 words。 */
static void trace_io(const char* op, struct file* file, const char* words) {
  if (file->is_socket)
    trace_thread(self, "say", NULL, 0, words);
  else
    trace(op, file, shadow_of(file)->value);
}

/** 打开 eventfd。 */
int model_eventfd(unsigned count, int flags) {
  ENTER();
  if (flags & EFD_SEMAPHORE)
    fail("unsupported", NULL, 0, "EFD_SEMAPHORE");
  int fd = open_file(false);
  files[fd].is_blocking = !(flags & EFD_NONBLOCK);
  shadow_of(&files[fd])->value = count;
  return fd;
}

/** 这个替身太粗糙，不能给程序用。 */
static void refuse_programs(const char* name) {
  if (rules.is_program)
    fail("unknown", NULL, 0, name);
}

/** 打开管道。 */
int model_pipe2(int fds[2], int flags) {
  ENTER();
  (void)flags;
  refuse_programs("pipe2");
  fds[0] = open_file(true);
  fds[1] = open_file(true);
  files[fds[1]].target = &files[fds[0]];
  return 0;
}

/** 打开一对连着的套接字。 */
int model_socketpair(int domain, int type, int protocol, int fds[2]) {
  ENTER();
  (void)domain, (void)type, (void)protocol;
  refuse_programs("socketpair");
  fds[0] = open_file(true);
  fds[1] = open_file(true);
  for (int i = 0; i < 2; i++) {
    files[fds[i]].target = &files[fds[1 - i]];
    files[fds[i]].is_socket = true;
  }
  return 0;
}

/** 描述符本来就是非阻塞的，没有什么可设置的。 */
int model_fcntl(int fd, int command, ...) {
  ENTER();
  (void)command;
  refuse_programs("fcntl");
  file_of(fd);
  return 0;
}
ALIAS(fcntl64, fcntl);

/** 关闭描述符。 */
int model_close(int fd) {
  ENTER();
  model_step(STEP("close", files[fd >= 0 && fd < MAX_FILES ? fd : 0].target));
  set_epoll(file_of(fd), NULL);
  files[fd].target = NULL;
  trace("close", NULL, fd);
  return 0;
}

/** 增加计数。 */
ssize_t model_write(int fd, const void* data, size_t size) {
  ENTER();
  if (fd == 1 || fd == 2)
    return (ssize_t)model_fwrite(data, 1, size, stdout);
  struct file* to = file_of(fd)->target;
  model_step(STEP(to->is_socket ? "send" : "fd_write", to));
  struct cell* cell = shadow_of(file_of(fd)->target);
  long amount = (long)size;
  if (!files[fd].is_pipe)
    memcpy(&amount, data, sizeof(amount));
  set_count(to, cell->value + amount);
  shadow_release(cell);
  trace_io("fd_write", to, "写套接字，另一端变得可读");
  return (ssize_t)size;
}

/** 取走计数。 */
ssize_t model_read(int fd, void* data, size_t size) {
  ENTER();
  struct step step =
      STEP(file_of(fd)->is_socket ? "recv" : "fd_read", &files[fd]);
  if (files[fd].is_blocking)
    step.until = &shadow_of(&files[fd])->value;
  model_step(step);
  struct cell* cell = shadow_of(file_of(fd));
  long count = cell->value;
  bool is_partial = files[fd].is_pipe && count > (long)size;
  set_count(&files[fd], is_partial ? count - (long)size : 0);
  trace_io(count > 0 ? "fd_read" : "fd_empty", &files[fd], "读套接字");
  if (count == 0) {
    errno = EAGAIN;
    return -1;
  }
  shadow_acquire(cell);
  if (files[fd].is_pipe)
    return count - cell->value;
  memcpy(data, &count, sizeof(count));
  return sizeof(count);
}

/** 创建 epoll 实例。 */
int model_epoll_create1(int flags) {
  ENTER();
  (void)flags;
  int fd = open_file(false);
  files[fd].is_epoll = true;
  return fd;
}
ALIAS(epoll_create, epoll_create1);

/** 登记 fd，或者撤销登记。 */
int model_epoll_ctl(int epoll_fd, int op, int fd, struct epoll_event* event) {
  ENTER();
  struct file* epoll = file_of(epoll_fd);
  struct file* file = file_of(fd);
  if (op == EPOLL_CTL_DEL && file->epoll == epoll) {
    set_epoll(file, NULL);
    return 0;
  }
  if (op != EPOLL_CTL_ADD || file->epoll != NULL || event->events != EPOLLIN)
    fail("unsupported", NULL, 0, "epoll_ctl 的这种用法");
  set_epoll(file, epoll);
  file->event = *event;
  return 0;
}

/** 等 epoll 里有描述符可读。经过把这一步记在第一个登记的描述符头上。 */
static bool await_readable(const char* op, const struct file* epoll,
                           uint64_t deadline) {
  struct file* first = files + 3;
  while (first < files_end() && first->epoll != epoll)
    first++;
  const long* readable = &shadow_of(epoll)->value;
  model_step((struct step){op, first, readable, .deadline = deadline});
  for (struct file* file = first + 1; file < files_end(); file++)
    if (file->epoll == epoll)
      shadow_order(shadow_of(file));
  trace(op, first, *readable > 0);
  return *readable > 0;
}

/** 等登记过的描述符可读，按编号的次序报告。 */
int model_epoll_wait(int fd, struct epoll_event* events, int max, int timeout) {
  ENTER();
  struct file* epoll = file_of(fd);
  await_readable("epoll", epoll,
                 timeout < 0 ? 0 : now + (uint64_t)timeout * 1000000);

  int count = 0;
  for (struct file* file = files + 3; file < files_end(); file++)
    if (file->epoll == epoll && shadow_of(file)->value > 0 && count < max)
      events[count++] = file->event;
  return count;
}

/** 只会限时地等一个 epoll 实例可读。 */
int model_ppoll(struct pollfd* fds, nfds_t count,
                const struct timespec* timeout, const void* mask) {
  ENTER();
  if (count != 1 || fds->events != POLLIN || timeout == NULL || mask != NULL ||
      !file_of(fds->fd)->is_epoll)
    fail("unsupported", NULL, 0, "ppoll 的这种用法");
  bool is_readable =
      await_readable("ppoll", &files[fds->fd], now + nanoseconds(timeout));
  fds->revents = is_readable ? POLLIN : 0;
  return is_readable;
}
