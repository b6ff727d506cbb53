/**
 * @file
 * @brief 句柄的一生：初始化，让循环存活，分两步关闭。
 */
#include <fatal.h>
#include <loop.h>
#include <queue.h>

/**
 * 句柄是否让循环保持存活：既要活动，又要被引用。
 * @context 循环线程，不持锁。
 */
static bool keeps_loop_alive(const uv_handle_t* handle) {
  return (handle->flags & UV_HANDLE_ACTIVE) && (handle->flags & UV_HANDLE_REF);
}

/**
 * 打开或关掉一个状态位。active_handles 只在这里增减，所以总和状态位一致。
 * @context 循环线程，不持锁。
 */
void uv__handle_set(uv_handle_t* handle, enum uv__handle_flag flag, bool on) {
  if (keeps_loop_alive(handle))
    handle->loop->active_handles--;
  handle->flags = on ? handle->flags | flag : handle->flags & ~flag;
  if (keeps_loop_alive(handle))
    handle->loop->active_handles++;
}

/**
 * 把句柄登记到循环上，不动它的 data。stop 是这种句柄在关闭时停下来的办法。
 * @context 循环线程，不持锁。
 */
void uv__handle_init(uv_loop_t* loop, uv_handle_t* handle, uv_handle_type type,
                     void (*stop)(uv_handle_t*)) {
  handle->loop = loop;
  handle->type = type;
  handle->flags = UV_HANDLE_REF;
  handle->stop = stop;
  QUEUE_INSERT_TAIL(&loop->handle_queue, &handle->handle_node);
}

/**
 * 让循环等这个句柄。重复调用没有影响。
 * @context 循环线程，不持锁。
 */
void uv_ref(uv_handle_t* handle) {
  uv__handle_set(handle, UV_HANDLE_REF, true);
}

/**
 * 让循环不必等这个句柄；循环因为别的事还在运行时，它照常工作。重复调用没有影响。
 * @context 循环线程，不持锁。
 */
void uv_unref(uv_handle_t* handle) {
  uv__handle_set(handle, UV_HANDLE_REF, false);
}

/**
 * 关闭的第一步：句柄立即停下。close_cb 留到循环这一轮的末尾调用，可以是 NULL。
 * @context 循环线程，不持锁。
 */
void uv_close(uv_handle_t* handle, uv_close_cb close_cb) {
  if (handle->flags & UV_HANDLE_CLOSING)
    uv__fatal("uv_close", "同一个句柄不能关闭两次");

  uv__handle_set(handle, UV_HANDLE_CLOSING, true);
  handle->stop(handle);
  handle->close_cb = close_cb;
  QUEUE_INSERT_HEAD(&handle->loop->closing_handles, &handle->closing_node);
}

/**
 * 关闭的第二步：调用关闭回调，后关的先调。回调里新关闭的句柄留到下一轮。
 * @context 循环线程，不持锁。
 */
void uv__run_closing_handles(uv_loop_t* loop) {
  QUEUE batch;

  QUEUE_MOVE(&loop->closing_handles, &batch);
  while (!QUEUE_EMPTY(&batch)) {
    uv_handle_t* handle =
        QUEUE_DATA(queue_pop(&batch), uv_handle_t, closing_node);
    QUEUE_REMOVE(&handle->handle_node);
    if (handle->close_cb != NULL)
      handle->close_cb(handle);
  }
}
