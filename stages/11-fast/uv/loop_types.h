/**
 * @file
 * @brief 事件循环的数据结构。
 *
 * 使用者可以读写 data，其余字段是私有的。
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <uv/handle_types.h>
#include <uv/heap_node.h>
#include <uv/inbox_type.h>
#include <uv/node.h>
#include <uv/thread.h>
#include <uv/wait_type.h>

/** 事件循环。字段按“靠什么保护”分组。 */
struct uv_loop_s {
  void* data; /**< 留给使用者 */

  /* 只有循环线程访问。 */
  unsigned active_reqs;          /**< 已经提交、还没交付的请求数 */
  unsigned active_handles;       /**< 让循环保持存活的句柄数 */
  struct uv__queue handle_queue; /**< 还没关闭完毕的句柄 */
  struct uv__queue closing_handles; /**< 等着执行关闭回调的句柄 */
  struct uv__queue async_handles;   /**< 醒来时要检查的 async 句柄 */
  struct uv__heap timer_heap;       /**< 活动的定时器 */
  uint64_t timer_counter;           /**< 下一个启动的定时器的序号 */
  uint64_t time;                    /**< 上一次对表时的毫秒数 */
  bool stop_flag;                   /**< 有人调用了 uv_stop */
  struct uv__queue wq;              /**< 完成队列：等着交付的请求 */
  struct uv__waiting waiting;       /**< 怎样等结果 */

  /* 初始化时写入，运行期间只读。 */
  int backend_fd;           /**< epoll 实例 */
  struct uv__wakeup wakeup; /**< 所有 async 句柄共用的唤醒描述符 */

  /* 工作线程也会访问。 */
  uv_mutex_t wq_mutex;    /**< 循环的锁，见 push_and_wake */
  struct uv__inbox inbox; /**< 完成队列的收件箱 */
  uv__atomic_int batch_left; /**< 再来几个结果就唤醒循环；0 表示没有在攒 */
  uv_async_t wq_async; /**< 用来通知循环“有请求等着交付” */
};
