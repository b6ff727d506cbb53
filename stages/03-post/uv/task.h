/**
 * @file
 * @brief 任务：线程池唯一认识的东西。
 */
#pragma once

#include <uv/node.h>

/** 一个任务。内存由提交者提供，从提交到 run 被调用，这段时间里不能动它。 */
struct uv__task {
  /* 由它所在队列的锁保护。 */
  struct uv__queue node; /**< 排队用的节点 */

  /* 提交之前写入，此后只读。 */
  void (*run)(struct uv__task* task); /**< 要执行的函数；它可以释放任务 */
};
