/**
 * @file
 * @brief 事件循环的数据结构。
 *
 * 使用者可以读写 data，其余字段是私有的。
 */
#pragma once

#include <uv/handle_types.h>
#include <uv/node.h>
#include <uv/thread.h>

/** 事件循环。字段按“靠什么保护”分组。 */
struct uv_loop_s {
  void* data; /**< 留给使用者 */

  /* 只有循环线程访问。 */
  unsigned active_reqs;          /**< 已经提交、还没交付的请求数 */
  unsigned active_handles;       /**< 让循环保持存活的句柄数 */
  struct uv__queue handle_queue; /**< 还没关闭完毕的句柄 */
  struct uv__queue closing_handles; /**< 等着执行关闭回调的句柄 */
  struct uv__queue async_handles;   /**< 醒来时要检查的 async 句柄 */

  /* 初始化时写入，运行期间只读。 */
  int backend_fd;           /**< epoll 实例 */
  struct uv__wakeup wakeup; /**< 所有 async 句柄共用的唤醒描述符 */

  uv_mutex_t wq_mutex; /**< 循环的锁，保护 wq */
  struct uv__queue wq; /**< 完成队列：等着交付的请求 */
  uv_async_t wq_async; /**< 用来通知循环“完成队列里有东西” */
};
