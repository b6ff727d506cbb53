/**
 * @file
 * @brief 慢任务的调度：最多占用一半线程，其余的留给普通任务。
 *
 * 慢任务在 slow_io_pending_wq 里等，由标记 run_slow_work_message 替它们在 wq 里排队。
 * 每当 mutex 没有人持有时，下面三条都成立：
 *
 * - 正在执行的慢任务不超过上限。
 * - 只要慢队列不空，标记就在 wq 里。
 * - 标记排在退出消息前面，所以还有慢任务在等时，没有线程会退出。
 */
#include <pool.h>

/** 标记的简称。 */
static QUEUE* const marker = &uv__pool.run_slow_work_message;

/**
 * 同时执行的慢任务数的上限。向上取整，只有一个线程时慢任务才有机会执行。
 * @context 任何线程，不必持锁。
 */
static unsigned slow_work_thread_threshold(void) {
  return (uv__pool.nthreads + 1) / 2;
}

/**
 * 慢任务的名额是否已经用完。
 * @context 工作线程，持有 mutex。
 */
static bool at_threshold(void) {
  return uv__pool.slow_io_work_running >= slow_work_thread_threshold();
}

/**
 * wq 里所有任务之后的那个节点：平时是表头，关闭时是退出消息。
 * @context 任何线程，持有 mutex。
 */
static QUEUE* end_of_tasks(void) {
  return uv__pool_is_closing() ? &uv__pool.exit_message : &uv__pool.wq;
}

/**
 * 把标记排到 wq 里所有任务的后面。
 * @context 任何线程，持有 mutex。
 */
static void queue_marker(void) {
  QUEUE* end = end_of_tasks();
  QUEUE_INSERT_TAIL(end, marker);
}

/**
 * 把慢任务放进慢队列，并确保标记正在排队。
 * @context 任何线程，持有 mutex。
 */
void uv__slow_io_push(QUEUE* node) {
  QUEUE_INSERT_TAIL(&uv__pool.slow_io_pending_wq, node);

  bool marker_is_queued = !QUEUE_EMPTY(marker);
  if (!marker_is_queued) {
    queue_marker();
    uv__wq_wake();
  }
}

/**
 * wq 里是否只有标记在排队，名额又已经用完：队列不空，却无事可做。
 * @context 工作线程，持有 mutex。
 */
bool uv__slow_io_stalled(void) {
  bool marker_is_alone = QUEUE_HEAD(&uv__pool.wq) == marker &&
                         QUEUE_NEXT(marker) == end_of_tasks();
  return marker_is_alone && at_threshold();
}

/**
 * 用刚出队的标记换一个慢任务，同时占用一个名额。换不到就返回 NULL。
 * @context 工作线程，持有 mutex。
 */
QUEUE* uv__slow_io_take(void) {
  QUEUE* pending = &uv__pool.slow_io_pending_wq;

  if (at_threshold()) {
    queue_marker(); /* 让后面的普通任务先走。 */
    return NULL;
  }
  if (QUEUE_EMPTY(pending))
    return NULL; /* 标记排队期间，慢任务都被撤走了。 */

  QUEUE* node = queue_pop(pending);
  uv__pool.slow_io_work_running++;
  if (!QUEUE_EMPTY(pending)) {
    queue_marker(); /* 替下一个慢任务接着排。 */
    uv__wq_wake();
  }
  return node;
}

/**
 * 归还一个名额。不必唤醒别人：调用者自己马上就要回去看队列。
 * @context 刚执行完慢任务的工作线程，持有 mutex。
 */
void uv__slow_io_finish(void) {
  uv__pool.slow_io_work_running--;
}
