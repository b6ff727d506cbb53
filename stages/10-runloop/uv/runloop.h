/**
 * @file
 * @brief 消息循环：一个循环，加上专门运行它的线程和一个谁都能投递的信箱。
 *
 * libuv 没有这一层，所以名字以 uvx_ 开头，uv.h 也不包含这个文件。它只用到公开接口，
 * 换成真正的 libuv 照样能编译。
 */
#pragma once

#include <stdbool.h>

#include <uv.h>

#ifdef __cplusplus
extern "C" {
#endif

/** 消息：请某个循环线程执行一个回调。 */
typedef struct uvx_message_s uvx_message_t;

/** 消息的回调。它可以释放 message，也可以再次投递 message。 */
typedef void (*uvx_message_cb)(uvx_message_t* message);

/** 消息，内存由使用者提供。从投递成功到回调开始，不能释放，也不能再次投递。 */
struct uvx_message_s {
  void* data;          /**< 留给使用者 */
  uvx_message_cb cb;   /**< 要执行的回调 */
  uvx_message_t* next; /**< 信箱里的下一条 */
};

/** 消息循环。使用者可以在它的循环线程里使用 loop，其余字段是私有的。 */
typedef struct uvx_runloop_s {
  uv_loop_t loop;      /**< 事件循环 */
  uv_thread_t thread;  /**< 运行它的线程 */
  uv_async_t doorbell; /**< 用来通知循环“来看信箱” */

  uv_mutex_t mutex;     /**< 信箱的锁，保护下面的字段 */
  uvx_message_t* first; /**< 信箱里的第一条消息 */
  uvx_message_t* last;  /**< 最后一条；信箱为空时没有意义 */
  size_t length;        /**< 消息的条数 */
  bool stopping;        /**< 已经开始停止，不再接受消息 */
} uvx_runloop_t;

int uvx_runloop_start(uvx_runloop_t* runloop);
void uvx_runloop_stop(uvx_runloop_t* runloop);
int uvx_runloop_join(uvx_runloop_t* runloop);
void uvx_runloop_destroy(uvx_runloop_t* runloop);

int uvx_post(uvx_runloop_t* runloop, uvx_message_t* message, uvx_message_cb cb);
int uvx_post_front(uvx_runloop_t* runloop, uvx_message_t* message,
                   uvx_message_cb cb);

#ifdef __cplusplus
}
#endif
