/**
 * @file
 * @brief async 句柄：从任何线程唤醒循环，让它执行一个回调。
 *
 * 发送者先置 pending，再写唤醒描述符；循环线程先读空描述符，再清 pending，最后回调。
 * 由此得到的保证是：只要句柄没有关闭，每次发送之后都至少还有一次回调，它看得见发送之前
 * 写下的一切。几次发送可能合并成一次回调。发送不加锁，所以在信号处理函数里也能发送。
 */
#include <sched.h>
#include <stdatomic.h>

#include <loop.h>
#include <queue.h>

/**
 * 是否已经有通知在等。“或上 0”是一次写，此前写下的数据随它交给循环线程；单纯的读做不到。
 * @context 任何线程，不必持锁。
 */
static bool already_pending(uv_async_t* handle) {
  return atomic_fetch_or(&handle->pending, 0) != 0;
}

/**
 * 请循环线程调用句柄的回调，总是返回 0。句柄已经关闭、内存还有效时，什么也不做。
 * @context 任何线程或信号处理函数，不必持锁。
 */
int uv_async_send(uv_async_t* handle) {
  if (already_pending(handle))
    return 0;

  atomic_fetch_add(&handle->busy, 1);
  if (atomic_exchange(&handle->pending, 1) == 0)
    uv__wakeup_send(&handle->loop->wakeup);
  atomic_fetch_sub(&handle->busy, 1);
  return 0;
}

/**
 * 找出收到通知的句柄，调用它们的回调。唤醒描述符由调用者事先读空。
 * @context 循环线程，不持锁。
 */
void uv__async_io(uv_loop_t* loop) {
  QUEUE unvisited;

  /* 回调可能关闭任何一个句柄，所以不能拿着指向“下一个”的指针遍历。 */
  QUEUE_MOVE(&loop->async_handles, &unvisited);
  while (!QUEUE_EMPTY(&unvisited)) {
    QUEUE* node = queue_pop(&unvisited);
    QUEUE_INSERT_TAIL(&loop->async_handles, node);

    uv_async_t* handle = QUEUE_DATA(node, uv_async_t, async_node);
    bool was_pending = atomic_exchange(&handle->pending, 0) != 0;
    if (was_pending && handle->async_cb != NULL)
      handle->async_cb(handle);
  }
}

/**
 * 挡住以后的发送者，再等正在唤醒循环的发送者离开。
 * @context 循环线程，不持锁。
 */
static void uv__async_spin(uv_async_t* handle) {
  atomic_store(&handle->pending, 1);
  while (atomic_load(&handle->busy) != 0)
    sched_yield();
}

/**
 * 让句柄停下：此后不再有回调，也不再有发送者通过它去碰循环。
 * @context 循环线程，不持锁；由 uv_close 调用。
 */
static void uv__async_close(uv_handle_t* base) {
  uv_async_t* handle = (uv_async_t*)base;

  uv__async_spin(handle);
  QUEUE_REMOVE(&handle->async_node);
  uv__handle_set(base, UV_HANDLE_ACTIVE, false);
}

/**
 * 初始化句柄，它立即开始活动。async_cb 可以是 NULL。总是返回 0。
 * @context 循环线程，不持锁。
 */
int uv_async_init(uv_loop_t* loop, uv_async_t* handle, uv_async_cb async_cb) {
  uv__handle_init(loop, (uv_handle_t*)handle, UV_ASYNC, uv__async_close);
  handle->async_cb = async_cb;
  atomic_init(&handle->pending, 0);
  atomic_init(&handle->busy, 0);
  QUEUE_INSERT_TAIL(&loop->async_handles, &handle->async_node);
  uv__handle_set((uv_handle_t*)handle, UV_HANDLE_ACTIVE, true);
  return 0;
}
