/**
 * @file
 * @brief 事件循环的每一轮：等待，回调，收尾。
 */
#include <loop.h>
#include <queue.h>

/**
 * 循环是否存活：还有请求没交付，有句柄值得等，或者有关闭回调没调用。
 * @context 循环线程，不持锁。
 */
int uv_loop_alive(const uv_loop_t* loop) {
  return loop->active_reqs > 0 || loop->active_handles > 0 ||
         !QUEUE_EMPTY(&loop->closing_handles);
}

/**
 * 看看有没有人唤醒循环，有就处理。may_block 为真时，一直等到有为止。
 * @context 循环线程，不持锁。
 */
static void uv__io_poll(uv_loop_t* loop, bool may_block) {
  bool woken;

  do
    woken = uv__backend_wait(loop, may_block ? -1 : 0);
  while (may_block && !woken);
  if (woken)
    uv__async_io(loop);
}

/**
 * 运行循环，返回它是否仍然存活。不能在这个循环自己的回调里调用。
 * @context 循环线程，不持锁。
 */
int uv_run(uv_loop_t* loop, uv_run_mode mode) {
  while (uv_loop_alive(loop)) {
    bool has_closing_handles = !QUEUE_EMPTY(&loop->closing_handles);

    uv__io_poll(loop, mode != UV_RUN_NOWAIT && !has_closing_handles);
    uv__run_closing_handles(loop);
    if (mode != UV_RUN_DEFAULT)
      break;
  }
  return uv_loop_alive(loop);
}
