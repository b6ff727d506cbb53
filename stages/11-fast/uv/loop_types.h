/**
 * @file
 * @brief 事件循环和句柄的数据结构。
 *
 * 循环里嵌着一个 async 句柄，句柄又指回循环，所以它们定义在一起。使用者可以读写 data，可以读 loop 和 type，其余字段是私有的。
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <uv/heap_node.h>
#include <uv/inbox_type.h>
#include <uv/node.h>
#include <uv/thread.h>

typedef struct uv_loop_s uv_loop_t;     /**< 事件循环 */
typedef struct uv_handle_s uv_handle_t; /**< 任何一种句柄 */
typedef struct uv_async_s uv_async_t;   /**< async 句柄 */

/** 句柄关闭完毕时的回调。从这时起可以释放句柄。 */
typedef void (*uv_close_cb)(uv_handle_t* handle);

/** async 句柄收到通知时的回调。 */
typedef void (*uv_async_cb)(uv_async_t* handle);

/** 句柄的类型，取值与 libuv 一致。 */
typedef enum {
  UV_UNKNOWN_HANDLE = 0, /**< 还没有初始化 */
  UV_ASYNC = 1,          /**< uv_async_t */
  UV_TIMER = 13,         /**< uv_timer_t */
} uv_handle_type;

/** 每种句柄都以这些字段开头，所以都能转换成 uv_handle_t。 */
#define UV_HANDLE_FIELDS \
  void* data;                    /**< 留给使用者 */ \
  uv_loop_t* loop;               /**< 所属的循环 */ \
  uv_handle_type type;           /**< 句柄的类型 */ \
  unsigned flags;                /**< 状态位 */ \
  void (*stop)(uv_handle_t*);    /**< 关闭时怎样停下 */ \
  uv_close_cb close_cb;          /**< 关闭完毕时调用 */ \
  struct uv__queue handle_node;  /**< 在循环的 handle_queue 里 */ \
  struct uv__queue closing_node; /**< 关闭期间在 closing_handles 里 */

/** 句柄：长期挂在循环上、可以反复触发回调的对象。 */
struct uv_handle_s {
  UV_HANDLE_FIELDS
};

#ifdef __cplusplus
typedef int uv__atomic_int; /* C++ 程序不碰这些字段，布局相同即可。 */
#else
typedef _Atomic int uv__atomic_int; /**< 原子整数 */
#endif

/** async 句柄：别的线程通过它，让循环线程执行一个回调。 */
struct uv_async_s {
  UV_HANDLE_FIELDS

  /* 只有循环线程访问。 */
  uv_async_cb async_cb;        /**< 收到通知时调用 */
  struct uv__queue async_node; /**< 在循环的 async_handles 里 */

  /* 任何线程都会访问，只用原子操作。 */
  uv__atomic_int pending; /**< 1 表示有通知没处理，不必再唤醒循环 */
  uv__atomic_int busy; /**< 正在唤醒循环、还要用到句柄的发送者个数 */
};

/** 唤醒描述符：往 write_fd 里写，read_fd 就变得可读。 */
struct uv__wakeup {
  int read_fd;  /**< 循环线程等的一端 */
  int write_fd; /**< 发送者写的一端；用 eventfd 时和 read_fd 相同 */
};

/** 最近的自旋值不值得。全零是初始状态。 */
struct uv__spin {
  unsigned misses;  /**< 接连落空了几次 */
  unsigned penalty; /**< 决定下一次休息多久 */
  unsigned rest; /**< 还要休息多少次：这期间不自旋，直接睡 */
};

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
  struct uv__spin spin;             /**< 睡下之前要不要自旋 */

  /* 初始化时写入，运行期间只读。 */
  int backend_fd;           /**< epoll 实例 */
  struct uv__wakeup wakeup; /**< 所有 async 句柄共用的唤醒描述符 */

  /* 工作线程也会访问。 */
  uv_mutex_t wq_mutex;    /**< 循环的锁，见 push_and_wake */
  struct uv__inbox inbox; /**< 完成队列的收件箱 */
  uv_async_t wq_async;    /**< 用来通知循环“有请求等着交付” */
};
