/**
 * @file
 * @brief 事件循环的每一轮：idle，prepare，等待和处理事件，check，收尾，定时器。
 */
#include <stdatomic.h>

#include <hook.h>
#include <io.h>
#include <loop.h>
#include <queue.h>
#include <signals.h>
#include <timer_due.h>
#include <work.h>

/**
 * 循环是否存活：还有请求没交付，有句柄值得等，或者有关闭回调没调用。
 * @context 循环线程，不持锁。
 */
int uv_loop_alive(const uv_loop_t* loop) {
  return loop->active_reqs > 0 || loop->active_handles > 0 ||
         !QUEUE_EMPTY(&loop->closing_handles);
}

/**
 * 循环现在可以睡多少毫秒，-1 表示不限。
 * @context 循环线程，不持锁。
 */
int uv_backend_timeout(const uv_loop_t* loop) {
  bool has_chores = uv__has_hooks(loop, UV__HOOK_IDLE) ||
                    !QUEUE_EMPTY(&loop->closing_handles);

  if (has_chores || loop->stop_flag || !uv_loop_alive(loop))
    return 0;
  return uv__next_timeout(loop);
}

/**
 * 有没有哪个 async 句柄收到了通知。
 * @context 循环线程，不持锁。
 */
static bool has_notifications(uv_loop_t* loop) {
  QUEUE* node;

  QUEUE_FOREACH (node, &loop->async_handles)
    if (atomic_load(&QUEUE_DATA(node, uv_async_t, async_node)->pending) != 0)
      return true;
  return false;
}

/**
 * 结果已经收到手，不经过等待就交付。可是别的描述符是否就绪，只有问内核才知道。
 * @context 循环线程，不持锁。
 */
static void skip_wait(uv_loop_t* loop) {
  bool watches_others = loop->nfds > 1;
  if (watches_others) {
    uv__backend_wait(loop, 0);
    uv__io_unmark(&loop->async_io_watcher); /* 它的事，下面几行就做了。 */
  }

  uv_update_time(loop);
  if (has_notifications(loop))
    uv__wakeup_drain(&loop->wakeup);
  atomic_store(&loop->wq_async.pending, 1); /* 通知自己，不必写描述符。 */
  uv__async_io(loop);
}

/**
 * 睡到有描述符就绪，或者不能再睡为止。被信号打断时，接着睡剩下的时间。
 * @context 循环线程，不持锁。
 */
static void wait_for_events(uv_loop_t* loop, bool may_sleep) {
  bool found;

  do {
    found = uv__backend_wait(loop, may_sleep ? uv_backend_timeout(loop) : 0);
    uv_update_time(loop);
  } while (!found && may_sleep && uv_backend_timeout(loop) != 0);
}

/**
 * 先看有没有结果，没有才去等；然后处理就绪的描述符，最后是信号。
 * @context 循环线程，不持锁。
 */
static void uv__io_poll(uv_loop_t* loop, bool may_sleep) {
  uv_update_time(loop);
  if (uv__work_poll(loop, may_sleep && uv_backend_timeout(loop) != 0))
    skip_wait(loop);
  else
    wait_for_events(loop, may_sleep);
  uv__io_dispatch(loop);
  uv__run_signals(loop);
}

/**
 * 转一轮。
 * @context 循环线程，不持锁。
 */
static void run_turn(uv_loop_t* loop, uv_run_mode mode) {
  /* UV_RUN_ONCE 执行过 idle 就算有了收获，哪怕它把自己停下了，也不再睡。 */
  bool may_sleep = mode == UV_RUN_DEFAULT ||
                   (mode == UV_RUN_ONCE && !uv__has_hooks(loop, UV__HOOK_IDLE));

  uv__run_hooks(loop, UV__HOOK_IDLE);
  uv__run_hooks(loop, UV__HOOK_PREPARE);
  uv__io_poll(loop, may_sleep);
  uv__run_hooks(loop, UV__HOOK_CHECK);
  uv__run_closing_handles(loop);
  uv_update_time(loop);
  uv__run_timers(loop);
}

/**
 * 运行循环，返回它是否仍然存活。不能在这个循环自己的回调里调用。
 * @context 循环线程，不持锁。
 */
int uv_run(uv_loop_t* loop, uv_run_mode mode) {
  bool goes_on = uv_loop_alive(loop);

  uv_update_time(loop);
  if (mode == UV_RUN_DEFAULT && goes_on && !loop->stop_flag)
    uv__run_timers(loop);

  while (goes_on && !loop->stop_flag) {
    run_turn(loop, mode);
    goes_on = mode == UV_RUN_DEFAULT && uv_loop_alive(loop);
  }
  loop->stop_flag = false;
  return uv_loop_alive(loop);
}

/**
 * 让 uv_run 转完这一轮就返回。循环没在运行时，作用于下一次 uv_run。
 * @context 循环线程，不持锁。
 */
void uv_stop(uv_loop_t* loop) {
  loop->stop_flag = true;
}
