/**
 * @file
 * @brief 句柄的一生：初始化，让循环存活，分两步关闭。
 */
#include <fatal.h>
#include <handle_state.h>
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

/**
 * 句柄是否活动：async 句柄从初始化起，定时器从启动起，到停下为止。
 * @context 循环线程，不持锁。
 */
int uv_is_active(const uv_handle_t* handle) {
  return (handle->flags & UV_HANDLE_ACTIVE) != 0;
}

/**
 * 是否已经对句柄调用过 uv_close。
 * @context 循环线程，不持锁。
 */
int uv_is_closing(const uv_handle_t* handle) {
  return (handle->flags & UV_HANDLE_CLOSING) != 0;
}

/**
 * 按初始化的次序，对每个还没关闭完毕的句柄调用 walk_cb，内部的 wq_async 除外。回调可以关闭任何句柄；回调里新建的句柄不在其列。
 * @context 循环线程，不持锁。
 */
void uv_walk(uv_loop_t* loop, uv_walk_cb walk_cb, void* arg) {
  /* 句柄到关闭的第二步才离队，新句柄又总在队尾，所以记住现在的队尾就行。 */
  const QUEUE* last = loop->handle_queue.prev;

  for (QUEUE* node = &loop->handle_queue; node != last;) {
    node = QUEUE_NEXT(node);
    if (node != &loop->wq_async.handle_node)
      walk_cb(QUEUE_DATA(node, uv_handle_t, handle_node), arg);
  }
}
