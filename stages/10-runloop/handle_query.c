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
 * 按初始化的次序，对每个还没关闭完毕的句柄调用 walk_cb，内部的 wq_async 除外。
 * 回调可以关闭任何句柄，甚至运行循环来释放它；回调里新建的句柄不在其列。
 * @context 循环线程，不持锁。
 */
void uv_walk(uv_loop_t* loop, uv_walk_cb walk_cb, void* arg) {
  /* 哪个句柄都可能在回调里消失，所以用两个没有类型的假句柄，标出走到了哪里、到哪里为止。 */
  uv_handle_t cursor = {0}, end = {0};

  QUEUE_INSERT_HEAD(&loop->handle_queue, &cursor.handle_node);
  QUEUE_INSERT_TAIL(&loop->handle_queue, &end.handle_node);
  while (QUEUE_NEXT(&cursor.handle_node) != &end.handle_node) {
    QUEUE* node = queue_pop(&cursor.handle_node);
    QUEUE_INSERT_TAIL(&cursor.handle_node, node); /* 挪到 cursor 前面。 */

    uv_handle_t* handle = QUEUE_DATA(node, uv_handle_t, handle_node);
    if (handle->type != UV_UNKNOWN_HANDLE &&
        node != &loop->wq_async.handle_node)
      walk_cb(handle, arg);
  }
  QUEUE_REMOVE(&cursor.handle_node);
  QUEUE_REMOVE(&end.handle_node);
}
