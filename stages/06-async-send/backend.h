/**
 * @file
 * @brief 循环在内核里的那一半。
 */
#pragma once

#include <stdbool.h>

#include <uv/loop_types.h>

int uv__backend_open(uv_loop_t* loop);
void uv__backend_close(uv_loop_t* loop);
bool uv__backend_wait(uv_loop_t* loop, int timeout);
