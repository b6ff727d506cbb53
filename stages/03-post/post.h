/**
 * @file
 * @brief 向线程池提交任务。
 */
#pragma once

#include <uv/task.h>

int uv__post(struct uv__task* task);
