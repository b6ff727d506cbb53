/**
 * @file
 * @brief 任务：线程池唯一认识的东西。
 */
#pragma once

#include <stdbool.h>

#include <uv/node.h>

/** 一个任务。内存由提交者提供，从提交到 run 被调用，这段时间里不能动它。 */
struct uv__task {
  struct uv__queue node;              /**< 排队用的节点 */
  void (*run)(struct uv__task* task); /**< 要执行的函数；它可以释放任务 */
  bool is_queued; /**< 还没有被取走；提交之后由线程池的锁保护 */
};
