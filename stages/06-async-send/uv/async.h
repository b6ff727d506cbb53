/**
 * @file
 * @brief async 句柄的公开接口。
 */
#pragma once

#include <uv/loop_types.h>

int uv_async_init(uv_loop_t* loop, uv_async_t* handle, uv_async_cb async_cb);
int uv_async_send(uv_async_t* handle);
