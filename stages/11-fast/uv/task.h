/**
 * @file
 * @brief 任务：线程池唯一认识的东西。
 */
#pragma once

#include <stdbool.h>

#include <uv/node.h>

/** 一个任务。内存由提交者提供，从提交到 run 被调用，这段时间里不能动它。 */
struct uv__task {
  /** 排队用的节点。在收件箱里时谁也不改；收进 wq 或慢队列之后由线程池的锁保护。 */
  struct uv__queue node;
  /** 要执行的函数，它可以释放任务。提交之前写好，此后只读，不用锁。 */
  void (*run)(struct uv__task* task);
  bool is_queued; /**< 还没有被取走；提交之后由线程池的锁保护 */
};
