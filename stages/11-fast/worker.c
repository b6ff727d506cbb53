/**
 * @file
 * @brief 工作线程：在锁里取任务，在锁外执行。
 *
 * 任务一出队就只属于取走它的线程，执行它不需要锁，所以 n 个线程能同时执行 n 个任务。
 * wq 里有三种节点：普通任务、慢队列的标记、退出消息。
 */
#include <pool.h>
#include <uv/task.h>

/**
 * 此刻是否无事可做。收件箱尽量少碰：wq 取空了才收，或者标记快要重新排队了，
 * 得让先来的任务排在它前面。
 * @context 工作线程，持有 mutex。
 */
static bool nothing_to_do(void) {
  bool marker_is_next =
      QUEUE_HEAD(&uv__pool.wq) == &uv__pool.run_slow_work_message;
  if (QUEUE_EMPTY(&uv__pool.wq) || marker_is_next)
    uv__wq_collect();
  return QUEUE_EMPTY(&uv__pool.wq) || uv__slow_io_stalled();
}

/**
 * 取走下一个任务，没有就等；is_slow 说明它是否占着慢任务的名额。轮到退出消息时返回 NULL。
 * @context 工作线程，持有 mutex。
 */
static struct uv__task* take_task(bool* is_slow) {
  for (;;) {
    while (nothing_to_do())
      uv__wq_wait();

    if (QUEUE_HEAD(&uv__pool.wq) == &uv__pool.exit_message) {
      uv__wq_wake(); /* 消息留在队列里，叫下一个线程来看。 */
      return NULL;
    }

    QUEUE* node = queue_pop(&uv__pool.wq);
    *is_slow = node == &uv__pool.run_slow_work_message;
    if (*is_slow)
      node = uv__slow_io_take();
    if (node != NULL)
      return QUEUE_DATA(node, struct uv__task, node);
  }
}

/**
 * 执行任务，其间把锁让出去。任务可能阻塞，所以剩下的事要先找好人。返回时 task 可能已经被释放。
 * @context 工作线程，进入和返回时都持有 mutex。
 */
static void run_unlocked(struct uv__task* task) {
  task->is_queued = false;
  if (!nothing_to_do())
    uv__wq_wake();
  uv__wq_unlock();
  task->run(task);
  uv_mutex_lock(&uv__pool.mutex);
}

/**
 * 不停地取任务、执行任务，直到见到退出消息。
 * @context 工作线程，进入和返回时都不持锁。
 */
void uv__worker(void) {
  struct uv__task* task;
  bool is_slow;

  uv_mutex_lock(&uv__pool.mutex);
  while ((task = take_task(&is_slow)) != NULL) {
    run_unlocked(task);
    if (is_slow)
      uv__slow_io_finish();
  }
  uv__wq_unlock();
}
