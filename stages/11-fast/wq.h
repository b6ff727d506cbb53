/**
 * @file
 * @brief 任务队列上的入队、睡眠和唤醒。
 */
#pragma once

#include <queue.h>

void uv__wq_push(QUEUE* node);
void uv__wq_collect(void);
void uv__wq_wait(void);
void uv__wq_wake(void);
void uv__wq_unlock(void);
