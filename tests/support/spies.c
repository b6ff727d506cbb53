#include <dlfcn.h>
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <time.h>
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

#ifndef ON_LIBUV
/* 链接器的 --wrap 把对 name 的调用转给 __wrap_name，真正的函数改叫 __real_name。 */
#define WRAP(type, name, parameters) \
  struct spy spy_##name; \
  type __real_##name parameters; \
  type __wrap_##name parameters; \
  type __wrap_##name parameters
#define REAL(name) __real_##name
#else
/* --wrap 管不到动态库。程序自己定义同名的函数，libuv 调用的就是它。 */
#define WRAP(type, name, parameters) \
  struct spy spy_##name; \
  static type(*_Atomic real_##name) parameters; \
  type name parameters; \
  type name parameters
#define REAL(name) \
  __extension__(real_##name ? real_##name \
                            : (real_##name = dlsym(RTLD_NEXT, #name)))
#endif

#define SPY(type, name, failure, parameters, arguments) \
  WRAP(type, name, parameters) { \
    return should_fail(&spy_##name) ? (failure) : REAL(name) arguments; \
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
SPY(int, pthread_mutex_lock, errno, (pthread_mutex_t * mutex), (mutex))
SPY(int, sem_post, -1, (sem_t * sem), (sem))
SPY(int, eventfd, -1, (unsigned value, int flags), (value, flags))
SPY(int, pipe2, -1, (int fds[2], int flags), (fds, flags))
SPY(int, epoll_create1, -1, (int flags), (flags))
SPY(int, epoll_ctl, -1, (int epoll, int op, int fd, struct epoll_event* event),
    (epoll, op, fd, event))
SPY(int, ppoll, -1,
    (struct pollfd * fds, nfds_t count, const struct timespec* limit,
     const sigset_t* mask),
    (fds, count, limit, mask))
SPY(ssize_t, write, -1, (int fd, const void* data, size_t size),
    (fd, data, size))
SPY(int, sched_yield, -1, (void), ())

/* ---- 假时钟 ---- */

static _Thread_local bool clock_is_fake;
static _Thread_local uint64_t fake_now; /* 纳秒 */

void use_fake_clock(uint64_t now) {
  clock_is_fake = true;
  fake_now = now * 1000000;
}

void advance_clock(uint64_t milliseconds) {
  if (milliseconds > 0) /* 拨钟会抹掉零头，拨 0 毫秒就成了倒退。 */
    use_fake_clock(fake_now / 1000000 + milliseconds);
}

WRAP(int, clock_gettime, (clockid_t clock, struct timespec* now)) {
  if (should_fail(&spy_clock_gettime))
    return -1;
  if (!clock_is_fake)
    return REAL(clock_gettime)(clock, now);
  now->tv_sec = (time_t)(fake_now / 1000000000);
  now->tv_nsec = (long)(fake_now++ % 1000000000);
  return 0;
}

WRAP(int, epoll_wait,
     (int epoll, struct epoll_event* events, int count, int timeout)) {
  if (should_fail(&spy_epoll_wait))
    return -1;
  if (!clock_is_fake || timeout < 0)
    return REAL(epoll_wait)(epoll, events, count, timeout);
  int ready = REAL(epoll_wait)(epoll, events, count, 0);
  if (ready == 0)
    advance_clock((uint64_t)timeout);
  return ready;
}
SPY(int, fsync, -1, (int fd), (fd))
SPY(int, getaddrinfo, errno,
    (const char* host, const char* service, const struct addrinfo* hints,
     struct addrinfo** found),
    (host, service, hints, found))
SPY(int, getnameinfo, errno,
    (const struct sockaddr* address, socklen_t size, char* host,
     socklen_t host_size, char* service, socklen_t service_size, int flags),
    (address, size, host, host_size, service, service_size, flags))
SPY(ssize_t, getrandom, -1, (void* buf, size_t size, unsigned flags),
    (buf, size, flags))
