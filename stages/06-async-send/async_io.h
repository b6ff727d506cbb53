/**
 * @file
 * @brief async 句柄留给循环的入口。
 */
#pragma once

#include <uv/loop_types.h>

void uv__async_io(uv_loop_t* loop);
