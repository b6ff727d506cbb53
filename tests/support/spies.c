#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <spies.h>

void fail_after(struct spy* spy, int successes, int error) {
  spy->fail_from = spy->calls + successes;
  spy->error = error;
}

int allocations(void) {
  return spy_malloc.calls + spy_calloc.calls;
}

/* 计数用 relaxed：它不能替被测的代码建立先后关系，否则 TSan 会漏报。 */
static bool should_fail(struct spy* spy) {
  void (*before)(void) = spy->before;
  if (before != NULL)
    before();

  int index = atomic_fetch_add_explicit(&spy->calls, 1, memory_order_relaxed);
  int error = spy->error;
  if (error == 0 || index < spy->fail_from)
    return false;
  errno = error;
  return true;
}

/* 链接器的 --wrap 把对 name 的调用转给 __wrap_name，真正的函数改叫 __real_name。 */
#define SPY(type, name, failure, parameters, arguments) \
  struct spy spy_##name; \
  type __real_##name parameters; \
  type __wrap_##name parameters; \
  type __wrap_##name parameters { \
    return should_fail(&spy_##name) ? (failure) : __real_##name arguments; \
  }

typedef void (*fork_handler)(void);
typedef void* (*thread_start)(void*);

SPY(void*, malloc, NULL, (size_t size), (size))
SPY(void*, calloc, NULL, (size_t count, size_t size), (count, size))
SPY(int, pthread_create, errno,
    (pthread_t * thread, const pthread_attr_t* attr, thread_start start,
     void* arg),
    (thread, attr, start, arg))
SPY(int, pthread_atfork, errno,
    (fork_handler prepare, fork_handler parent, fork_handler child),
    (prepare, parent, child))
SPY(int, pthread_cond_signal, errno, (pthread_cond_t * cond), (cond))
SPY(int, eventfd, -1, (unsigned value, int flags), (value, flags))
SPY(int, pipe2, -1, (int* fds, int flags), (fds, flags))
SPY(int, epoll_create1, -1, (int flags), (flags))
SPY(int, epoll_ctl, -1, (int epoll, int op, int fd, struct epoll_event* event),
    (epoll, op, fd, event))
SPY(int, epoll_wait, -1,
    (int epoll, struct epoll_event* events, int count, int timeout),
    (epoll, events, count, timeout))
SPY(ssize_t, write, -1, (int fd, const void* data, size_t size),
    (fd, data, size))
SPY(int, sched_yield, -1, (void), ())
