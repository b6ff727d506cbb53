/**
 * @file
 * @brief 各种句柄通用的公开接口。
 */
#pragma once

#include <uv/loop_types.h>

/** uv_walk 对每个句柄调用的函数。 */
typedef void (*uv_walk_cb)(uv_handle_t* handle, void* arg);

void uv_ref(uv_handle_t* handle);
void uv_unref(uv_handle_t* handle);
void uv_close(uv_handle_t* handle, uv_close_cb close_cb);
int uv_is_active(const uv_handle_t* handle);
int uv_is_closing(const uv_handle_t* handle);
void uv_walk(uv_loop_t* loop, uv_walk_cb walk_cb, void* arg);
