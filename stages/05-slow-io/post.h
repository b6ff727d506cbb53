/**
 * @file
 * @brief 向线程池提交任务。
 */
#pragma once

#include <uv/task.h>

/** 任务的种类。线程池只区分“是不是慢 I/O”，前两种待遇相同。 */
enum uv__work_kind {
  UV__WORK_CPU,     /**< 计算，以及使用者自己的任务 */
  UV__WORK_FAST_IO, /**< 通常很快返回的 I/O：文件操作 */
  UV__WORK_SLOW_IO, /**< 可能要等好几秒的 I/O：域名查询 */
};

int uv__post(struct uv__task* task, enum uv__work_kind kind);
