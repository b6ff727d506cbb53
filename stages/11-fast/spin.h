/**
 * @file
 * @brief 睡下之前的自旋。
 */
#pragma once

#include <uv/loop_types.h>

void uv__spin_for_results(uv_loop_t* loop);
void uv__spin_for_tasks(void);
void uv__lock_with_backoff(uv_mutex_t* mutex);
