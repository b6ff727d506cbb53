/**
 * @file
 * @brief 定时器留给循环的入口。
 */
#pragma once

#include <uv/loop_types.h>

int uv__next_timeout(const uv_loop_t* loop);
void uv__run_timers(uv_loop_t* loop);
