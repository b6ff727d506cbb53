/**
 * @file
 * @brief 工作线程：在锁里取任务，在锁外执行。
 *
 * 任务一出队就只属于取走它的线程，执行它不需要锁，所以 n 个线程能同时执行 n 个任务。
 */
#include <pool.h>
#include <uv/task.h>

/**
 * 取走队首的任务，没有就等。轮到退出消息时返回 NULL。
 * @context 工作线程，持有 mutex。
 */
static struct uv__task* take_task(void) {
  while (QUEUE_EMPTY(&uv__pool.wq))
    uv__wq_wait();

  if (QUEUE_HEAD(&uv__pool.wq) == &uv__pool.exit_message) {
    uv__wq_wake(); /* 消息留在队列里，叫下一个线程来看。 */
    return NULL;
  }
  return QUEUE_DATA(queue_pop(&uv__pool.wq), struct uv__task, node);
}

/**
 * 执行任务，其间把锁让出去。返回时 task 可能已经被释放。
 * @context 工作线程，进入和返回时都持有 mutex。
 */
static void run_unlocked(struct uv__task* task) {
  uv_mutex_unlock(&uv__pool.mutex);
  task->run(task);
  uv_mutex_lock(&uv__pool.mutex);
}

/**
 * 不停地取任务、执行任务，直到见到退出消息。
 * @context 工作线程，进入和返回时都不持锁。
 */
void uv__worker(void) {
  struct uv__task* task;

  uv_mutex_lock(&uv__pool.mutex);
  while ((task = take_task()) != NULL)
    run_unlocked(task);
  uv_mutex_unlock(&uv__pool.mutex);
}
