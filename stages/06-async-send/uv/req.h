/**
 * @file
 * @brief 请求：提交一次、回调一次的操作。
 *
 * 从提交成功到回调开始，请求是“在途”的：它归线程池和循环所有，
 * 使用者不能释放它，也不能再次提交它。
 */
#pragma once

#include <uv/loop_types.h>
#include <uv/task.h>

/** 在任务外面加上回程：做完之后回到哪个循环，调用哪个函数。 */
struct uv__work {
  /* 由所在队列的锁保护：去程是 mutex，回程是 wq_mutex。 */
  struct uv__task task; /**< 线程池看到的部分；它的节点也用来排完成队列 */
  void (*work)(struct uv__work* w); /**< 在工作线程里执行；执行完置为 NULL */

  /* 循环线程在提交和交付时写；在途期间只读，所以不用加锁。 */
  uv_loop_t* loop; /**< 结果交给哪个循环；不在途时是 NULL */
  void (*done)(struct uv__work* w, int status); /**< 在循环线程里执行 */
};

/** 请求的类型，取值与 libuv 一致。 */
typedef enum {
  UV_UNKNOWN_REQ = 0, /**< 还没有提交过 */
  UV_FS = 6,          /**< 文件操作 */
  UV_WORK = 7,        /**< uv_work_t */
  UV_GETADDRINFO = 8, /**< 由名字查地址 */
  UV_GETNAMEINFO = 9, /**< 由地址查名字 */
  UV_RANDOM = 10,     /**< 取随机数 */
} uv_req_type;

/**
 * 每种请求都以这些字段开头，所以都能转换成 uv_req_t。
 * 库从不碰 data；type 由循环线程在提交时写入，在途期间只读。
 */
#define UV_REQ_FIELDS \
  void* data;               /**< 留给使用者 */ \
  uv_req_type type;         /**< 请求的类型 */ \
  struct uv__work work_req; /**< 私有 */

/** 任何一种请求。 */
typedef struct uv_req_s {
  UV_REQ_FIELDS
} uv_req_t;
