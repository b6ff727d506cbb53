/**
 * @file
 * @brief 信号的前半程：在信号处理函数里记一笔，再唤醒等着它的循环。
 *
 * 处理函数是全进程共用的，会落在任何线程的任何两条指令之间。它和各个循环线程靠信号锁互斥；
 * 持锁的线程屏蔽着所有信号，所以处理函数等的那把锁，绝不会在被它打断的线程手里。
 */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include <fatal.h>
#include <queue.h>
#include <signals.h>

/** 信号锁。信号处理函数里不能用互斥锁，只好用原子变量自己做一把。 */
static atomic_int signal_lock;

/** 持锁的线程原来屏蔽着哪些信号。由信号锁保护。 */
static sigset_t saved_mask;

/** 所有循环上活动的信号句柄。由信号锁保护。 */
static QUEUE listeners = {&listeners, &listeners};

/**
 * 屏蔽所有信号，再拿信号锁。
 * @context 任何线程或信号处理函数，返回时持有信号锁。
 */
void uv__signal_lock(void) {
  sigset_t all, before;

  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  while (atomic_exchange(&signal_lock, 1) != 0)
    sched_yield();
  saved_mask = before;
}

/**
 * 放开信号锁，再恢复屏蔽。其间到来的信号，这时才处理。
 * @context 任何线程或信号处理函数，进入时持有信号锁。
 */
void uv__signal_unlock(void) {
  sigset_t before = saved_mask;

  atomic_store(&signal_lock, 0);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/**
 * 句柄是否在等 signum。一次性的句柄收到过一次，就不再等了。
 * @context 任何线程或信号处理函数，持有信号锁。
 */
static bool waits_for(const uv_signal_t* handle, int signum) {
  bool is_spent = handle->is_oneshot && handle->caught > 0;
  return handle->signum == signum && !is_spent;
}

/**
 * 还有没有句柄在等 signum。
 * @context 任何线程或信号处理函数，持有信号锁。
 */
static bool is_wanted(int signum) {
  QUEUE* node;

  QUEUE_FOREACH (node, &listeners)
    if (waits_for(QUEUE_DATA(node, uv_signal_t, listener_node), signum))
      return true;
  return false;
}

/** 让内核用 handler 处理 signum。返回 0 或错误码。 */
static int install(int signum, void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};

  sigfillset(&action.sa_mask);
  return sigaction(signum, &action, NULL) == 0 ? 0 : -errno;
}

/**
 * 给句柄记一笔，唤醒它的循环。
 * @context 信号处理函数，持有信号锁。
 */
static void note_signal(uv_signal_t* handle) {
  if (handle->caught++ == 0)
    QUEUE_INSERT_TAIL(&handle->loop->signal_queue, &handle->caught_node);
  uv_async_send(&handle->loop->signal_async);
  if (handle->is_oneshot && !is_wanted(handle->signum))
    install(handle->signum, SIG_DFL);
}

/**
 * 信号处理函数。锁挡着 uv_signal_stop，所以通知发完之前，句柄和循环都不会被释放。
 * @context 任何线程，进入时不持信号锁。
 */
static void uv__signal_handler(int signum) {
  QUEUE* node;

  uv__signal_lock();
  QUEUE_FOREACH (node, &listeners) {
    uv_signal_t* handle = QUEUE_DATA(node, uv_signal_t, listener_node);
    if (waits_for(handle, signum))
      note_signal(handle);
  }
  uv__signal_unlock();
}

/**
 * 让句柄开始等它的 signum。返回 0；信号不存在或不能捕获时是 UV_EINVAL。
 * @context 循环线程，持有信号锁。
 */
int uv__signal_listen(uv_signal_t* handle) {
  int err = install(handle->signum, uv__signal_handler);
  if (err == 0)
    QUEUE_INSERT_TAIL(&listeners, &handle->listener_node);
  return err;
}

/**
 * 丢掉句柄收到了、还没取走的信号。
 * @context 任何线程，持有信号锁。
 */
static void forget_caught(uv_signal_t* handle) {
  handle->caught = 0;
  QUEUE_REMOVE(&handle->caught_node);
  QUEUE_INIT(&handle->caught_node);
}

/**
 * 让句柄不再等信号。它是最后一个，信号就恢复默认的处理办法。
 * @context 循环线程，持有信号锁。
 */
void uv__signal_unlisten(uv_signal_t* handle) {
  QUEUE_REMOVE(&handle->listener_node);
  forget_caught(handle);
  if (!is_wanted(handle->signum))
    install(handle->signum, SIG_DFL);
}

/**
 * fork 之前收到的信号只属于父进程，所以一次性的句柄在子进程里也还没有用掉。
 * @context 刚 fork 出的子进程，进入时持有信号锁。
 */
static void reset_in_child(void) {
  QUEUE* node;

  QUEUE_FOREACH (node, &listeners) {
    uv_signal_t* handle = QUEUE_DATA(node, uv_signal_t, listener_node);
    if (!waits_for(handle, handle->signum))
      install(handle->signum, uv__signal_handler);
    forget_caught(handle);
  }
  uv__signal_unlock();
}

/** 让每次 fork 都拿着信号锁进行，子进程得到的队列就是完整的。 */
static void guard_forks(void) {
  uv__check(pthread_atfork(uv__signal_lock, uv__signal_unlock, reset_in_child),
            "pthread_atfork");
}

/**
 * 第一次用到信号句柄之前调用。
 * @context 任何线程，不持锁。
 */
void uv__signal_global_init(void) {
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, guard_forks);
}
