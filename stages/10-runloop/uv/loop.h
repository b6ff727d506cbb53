/**
 * @file
 * @brief 事件循环的公开接口。
 *
 * 调用 uv_run 的线程叫这个循环的循环线程。
 * 除了 uv_async_send，凡是涉及一个循环的函数都只能在它的循环线程里调用。
 */
#pragma once

#include <uv/loop_types.h>

/** uv_run 运行到什么时候。 */
typedef enum {
  UV_RUN_DEFAULT = 0, /**< 一直运行，直到循环不再存活 */
  UV_RUN_ONCE,        /**< 只转一轮，没有事件就等 */
  UV_RUN_NOWAIT,      /**< 只转一轮，没有事件也不等 */
} uv_run_mode;

int uv_loop_init(uv_loop_t* loop);
int uv_loop_close(uv_loop_t* loop);
uv_loop_t* uv_default_loop(void);

int uv_loop_alive(const uv_loop_t* loop);
int uv_run(uv_loop_t* loop, uv_run_mode mode);
void uv_stop(uv_loop_t* loop);
