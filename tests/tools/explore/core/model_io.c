/**
 * @file
 * @brief eventfd、管道和 epoll 的替身。
 *
 * 描述符都是非阻塞的，里面只有一个计数；一个 epoll 实例只盯一个描述符。
 */
#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/types.h>

#include <model.h>

/** 最多打开几个描述符。编号不复用，所以用到已关闭的描述符总能发现。 */
#define MAX_FILES 32

/** 一个描述符。它的影子的 value 是可读的计数。 */
struct file {
  struct file* target; /**< 读写或等待的是谁的计数；已关闭时是 NULL */
  bool is_pipe;        /**< 计数的单位是字节 */
  struct epoll_event event; /**< epoll 实例要报告的事件 */
};

static struct file files[MAX_FILES]; /**< 下标就是编号 */

/** 打开一个描述符。打开过的个数记在 files 末尾的影子里，每次执行自动归零。 */
static int open_file(bool is_pipe) {
  int fd = 3 + (int)shadow_of(files + MAX_FILES)->value++;
  if (fd >= MAX_FILES)
    fail("unsupported", NULL, 0, "这么多描述符");
  files[fd] = (struct file){.target = &files[fd], .is_pipe = is_pipe};
  self->history = mix(self->history, (uint64_t)fd);
  return fd;
}

/** 找到一个开着的描述符。 */
static struct file* file_of(int fd) {
  bool was_opened = fd >= 3 && fd < 3 + shadow_of(files + MAX_FILES)->value;
  if (!was_opened || files[fd].target == NULL)
    fail("misuse", NULL, 0, "用了一个没有打开或者已经关闭的描述符");
  return &files[fd];
}

/** 对描述符走一步，返回它的计数所在的影子。 */
static struct cell* step_on(const char* op, int fd) {
  model_step(STEP(op, file_of(fd)->target));
  return shadow_of(file_of(fd)->target);
}

/** 打开 eventfd。 */
int model_eventfd(unsigned count, int flags) {
  ENTER();
  (void)flags;
  int fd = open_file(false);
  shadow_of(&files[fd])->value = count;
  return fd;
}

/** 打开管道。 */
int model_pipe2(int fds[2], int flags) {
  ENTER();
  (void)flags;
  fds[0] = open_file(true);
  fds[1] = open_file(true);
  files[fds[1]].target = &files[fds[0]];
  return 0;
}

/** 关闭描述符。 */
int model_close(int fd) {
  ENTER();
  model_step(STEP("close", files[fd >= 0 && fd < MAX_FILES ? fd : 0].target));
  file_of(fd)->target = NULL;
  trace("close", NULL, fd);
  return 0;
}

/** 增加计数。 */
ssize_t model_write(int fd, const void* data, size_t size) {
  ENTER();
  struct cell* cell = step_on("fd_write", fd);
  long amount = (long)size;
  if (!files[fd].is_pipe)
    memcpy(&amount, data, sizeof(amount));
  cell->value += amount;
  shadow_release(cell);
  trace("fd_write", cell->address, cell->value);
  return (ssize_t)size;
}

/** 取走计数。 */
ssize_t model_read(int fd, void* data, size_t size) {
  ENTER();
  struct cell* cell = step_on("fd_read", fd);
  long count = cell->value;
  bool is_partial = files[fd].is_pipe && count > (long)size;
  cell->value = is_partial ? count - (long)size : 0;
  trace(count > 0 ? "fd_read" : "fd_empty", cell->address, cell->value);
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
  return open_file(false);
}

/** 让 epoll 实例盯着 fd。 */
int model_epoll_ctl(int epoll_fd, int op, int fd, struct epoll_event* event) {
  ENTER();
  struct file* epoll = file_of(epoll_fd);
  if (op != EPOLL_CTL_ADD || epoll->target != epoll || event->events != EPOLLIN)
    fail("unsupported", NULL, 0, "epoll_ctl 的这种用法");
  epoll->target = file_of(fd)->target;
  epoll->event = *event;
  return 0;
}

/** 等被盯着的描述符可读。 */
int model_epoll_wait(int fd, struct epoll_event* events, int max, int timeout) {
  ENTER();
  (void)max;
  struct file* target = file_of(fd)->target;
  uint64_t deadline = timeout < 0 ? 0 : now + (uint64_t)timeout * 1000000;
  bool is_readable = model_step((struct step){
      "epoll", target, &shadow_of(target)->value, .deadline = deadline});
  trace("epoll", target, is_readable);
  events[0] = files[fd].event;
  return is_readable;
}
