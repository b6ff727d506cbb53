/**
 * @file
 * @brief 事件循环的每一轮：等待，回调，收尾，定时器。
 */
#include <loop.h>
#include <queue.h>
#include <timer_due.h>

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
static int uv__backend_timeout(const uv_loop_t* loop, uv_run_mode mode) {
  bool has_closing_handles = !QUEUE_EMPTY(&loop->closing_handles);

  if (mode == UV_RUN_NOWAIT || has_closing_handles || !uv_loop_alive(loop))
    return 0;
  return uv__next_timeout(loop);
}

/**
 * 睡到有人唤醒循环，或者不能再睡为止；被唤醒了就处理。被信号打断时，接着睡剩下的时间。
 * @context 循环线程，不持锁。
 */
static void uv__io_poll(uv_loop_t* loop, uv_run_mode mode) {
  bool woken;

  uv_update_time(loop);
  do {
    woken = uv__backend_wait(loop, uv__backend_timeout(loop, mode));
    uv_update_time(loop);
  } while (!woken && uv__backend_timeout(loop, mode) != 0);
  if (woken)
    uv__async_io(loop);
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
    uv__io_poll(loop, mode);
    uv__run_closing_handles(loop);
    uv_update_time(loop);
    uv__run_timers(loop);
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
