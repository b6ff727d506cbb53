/**
 * @file
 * @brief 各种句柄通用的公开接口。
 */
#pragma once

#include <uv/loop_types.h>

void uv_ref(uv_handle_t* handle);
void uv_unref(uv_handle_t* handle);
void uv_close(uv_handle_t* handle, uv_close_cb close_cb);
