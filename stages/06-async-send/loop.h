/**
 * @file
 * @brief 事件循环的各个部分互相调用的函数。
 */
#pragma once

#include <stdbool.h>

#include <uv.h>

/** 句柄的状态位。 */
enum uv__handle_flag {
  UV_HANDLE_ACTIVE = 1, /**< 活动：可能触发回调 */
  UV_HANDLE_REF = 2,    /**< 被引用：只要它活动，循环就该等它 */
  UV_HANDLE_CLOSING = 4, /**< 已经调用过 uv_close */
};

void uv__handle_init(uv_loop_t* loop, uv_handle_t* handle, uv_handle_type type,
                     void (*stop)(uv_handle_t*));
void uv__handle_set(uv_handle_t* handle, enum uv__handle_flag flag, bool on);
void uv__run_closing_handles(uv_loop_t* loop);

int uv__backend_open(uv_loop_t* loop);
void uv__backend_close(uv_loop_t* loop);
bool uv__backend_wait(uv_loop_t* loop, int timeout);

int uv__wakeup_open(struct uv__wakeup* wakeup);
void uv__wakeup_close(struct uv__wakeup* wakeup);
void uv__wakeup_send(const struct uv__wakeup* wakeup);
void uv__wakeup_drain(const struct uv__wakeup* wakeup);

void uv__async_io(uv_loop_t* loop);
