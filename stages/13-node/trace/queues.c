/**
 * @file
 * @brief 比较放锁前后的队列，看出拿着锁的线程做了什么。
 *
 * libuv 每拿一次锁，至多提交、取走或者取消一个请求，其间标记可能入队、出队或者绕回队尾。
 * 这里只读不写。
 */
#include <stdbool.h>

#include <trace/queues.h>

/** node 是不是一个请求，而不是表头或标记。 */
static bool is_request(const struct trace_queues* queues,
                       const struct libuv_node* node) {
  for (int i = 0; i < TRACE_RINGS; i++)
    if (node == queues->nodes[i])
      return false;
  return true;
}

/**
 * 记下三个节点现在的样子。
 * @context 任何线程，持有 libuv 的 mutex。
 */
void trace_remember(struct trace_queues* queues) {
  for (int i = 0; i < TRACE_RINGS; i++)
    queues->before[i] = *queues->nodes[i];
}

/**
 * 上一次记下之后，被工作线程取走的请求；没有就是 NULL。
 * @context 任何线程，持有 libuv 的 mutex。
 */
struct libuv_node* trace_taken(const struct trace_queues* queues) {
  for (int i = 0; i < TRACE_RINGS; i++) {
    struct libuv_node* first = queues->before[i].next;
    if (is_request(queues, first) && first->next == first)
      return first;
  }
  return NULL;
}

/**
 * 上一次记下之后，新提交的请求；没有就是 NULL。只在 trace_taken 一无所获时调用。
 * @context 任何线程，持有 libuv 的 mutex。
 */
struct libuv_node* trace_appended(const struct trace_queues* queues) {
  for (int i = 0; i < TRACE_RINGS; i++) {
    struct libuv_node* last = queues->nodes[i]->prev;
    if (is_request(queues, last) && last->prev == queues->before[i].prev)
      return last;
  }
  return NULL;
}
