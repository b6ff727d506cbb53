/**
 * @file
 * @brief 比较放锁前后的队列，看出拿着锁的线程做了什么。
 */
#pragma once

#include <trace/ring.h>

/** 要盯住的节点数：wq、slow_io_pending_wq 和 run_slow_work_message。 */
#define TRACE_RINGS 3

/** 线程池的三个静态节点。不知道谁是谁，也不必知道。 */
struct trace_queues {
  struct libuv_node* nodes[TRACE_RINGS]; /**< 它们的地址 */
  /** 上一次看到的内容。它跟着锁在核之间搬来搬去，所以放在一个缓存行里。 */
  _Alignas(64) struct libuv_node before[TRACE_RINGS];
};

void trace_remember(struct trace_queues* queues);
struct libuv_node* trace_taken(const struct trace_queues* queues);
struct libuv_node* trace_appended(const struct trace_queues* queues);
