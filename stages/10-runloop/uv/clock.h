/**
 * @file
 * @brief 时钟的公开接口。起点是过去的某个时刻，只有两次读数的差才有意义。
 */
#pragma once

#include <uv/loop_types.h>

uint64_t uv_hrtime(void);
uint64_t uv_now(const uv_loop_t* loop);
void uv_update_time(uv_loop_t* loop);
