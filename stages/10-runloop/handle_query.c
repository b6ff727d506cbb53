/**
 * @file
 * @brief 查看句柄的状态，遍历循环上的句柄。
 */
#include <loop.h>
#include <queue.h>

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
