/**
 * @file
 * @brief 慢任务的调度。
 */
#pragma once

#include <stdbool.h>

#include <queue.h>

void uv__slow_io_push(QUEUE* node);
bool uv__slow_io_stalled(void);
QUEUE* uv__slow_io_take(void);
void uv__slow_io_finish(void);
