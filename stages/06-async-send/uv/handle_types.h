/**
 * @file
 * @brief 句柄的数据结构。
 *
 * 使用者可以读写 data，可以读 loop 和 type，其余字段是私有的。
 */
#pragma once

#include <uv/node.h>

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
  UV_CHECK = 2,          /**< 每轮等待之后回调 */
  UV_IDLE = 6,           /**< 每轮都回调，不让循环睡 */
  UV_POLL = 8,           /**< 观察一个描述符 */
  UV_PREPARE = 9,        /**< 每轮等待之前回调 */
  UV_TIMER = 13,         /**< 定时器 */
  UV_SIGNAL = 16,        /**< 接收信号 */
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
