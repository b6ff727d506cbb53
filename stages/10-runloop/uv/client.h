/**
 * @file
 * @brief 客户：一个住在消息循环上的对象。它能发起带期限的调用，也能迁移到别的消息循环。
 *
 * 客户的函数和回调都在它当时所住的循环线程里执行，所以它自己没有锁。
 */
#pragma once

#include <uv/runloop.h>

#ifdef __cplusplus
extern "C" {
#endif

/** 客户。 */
typedef struct uvx_client_s uvx_client_t;

/** 在工作线程里执行的回调，可以阻塞。 */
typedef void (*uvx_work_cb)(uvx_client_t* client);

/** 调用、迁移或关闭结束时，在循环线程里执行的回调。 */
typedef void (*uvx_client_cb)(uvx_client_t* client, int status);

/** 一次调用进行到了哪一步。 */
enum uvx_call_state {
  UVX_CALL_NONE,      /**< 没有调用 */
  UVX_CALL_SUBMITTED, /**< 请求在途，没有取消过 */
  UVX_CALL_WITHDRAWN, /**< 为了迁移而取消，到了新家要重新提交 */
  UVX_CALL_SETTLED,   /**< 结局已定，还没告诉使用者 */
};

/** 客户，内存由使用者提供。使用者可以读写 data，可以读 home，其余字段是私有的。 */
struct uvx_client_s {
  void* data;          /**< 留给使用者 */
  uvx_runloop_t* home; /**< 现在住在哪里 */

  /* 属于 home 的循环，带不走。 */
  uv_timer_t timer; /**< 期限的定时器 */
  uv_work_t req;    /**< 交给线程池的请求 */
  bool in_flight;   /**< req 是否在途 */

  /* 当前的调用，只是数据，跟着客户走。 */
  enum uvx_call_state state; /**< 进行到了哪一步 */
  uvx_work_cb work_cb;       /**< 要做的事 */
  uvx_client_cb done_cb;     /**< 有了结局之后调用 */
  uint64_t deadline;         /**< 期限，是一个时刻而不是时长 */
  int status;                /**< 结局 */

  /* 离开 home 时才用到。 */
  uvx_runloop_t* destination; /**< 要去哪里；不在迁移就是 NULL */
  uvx_client_cb left_cb;      /**< 迁移或关闭结束时调用 */
  uvx_message_t handover;     /**< 把客户交给目的地的消息 */
};

void uvx_client_init(uvx_runloop_t* home, uvx_client_t* client);
int uvx_client_call(uvx_client_t* client, uvx_work_cb work_cb,
                    uvx_client_cb done_cb, uint64_t timeout);
int uvx_client_migrate(uvx_client_t* client, uvx_runloop_t* destination,
                       uvx_client_cb moved_cb);
int uvx_client_close(uvx_client_t* client, uvx_client_cb closed_cb);

#ifdef __cplusplus
}
#endif
