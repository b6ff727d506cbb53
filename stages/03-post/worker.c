/**
 * @file
 * @brief 最简单的工作线程：有任务就做，没有就睡。
 */
#include <pool.h>
#include <uv/task.h>

/**
 * 不停地取出队首的任务来执行。除了睡觉，它一直拿着锁。
 * @context 工作线程，进入时不持锁。
 */
void uv__worker(void) {
  uv_mutex_lock(&uv__pool.mutex);
  for (;;) {
    while (QUEUE_EMPTY(&uv__pool.wq))
      uv__wq_wait();

    QUEUE* node = queue_pop(&uv__pool.wq);
    struct uv__task* task = QUEUE_DATA(node, struct uv__task, node);
    task->run(task);
  }
}
