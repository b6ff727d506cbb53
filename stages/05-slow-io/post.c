/**
 * @file
 * @brief 向线程池提交任务。
 */
#include <pool.h>
#include <post.h>

/**
 * 按种类把任务放进它该去的队列。
 * @context 任何线程，持有 mutex。
 */
static void enqueue(struct uv__task* task, enum uv__work_kind kind) {
  if (kind == UV__WORK_SLOW_IO)
    uv__slow_io_push(&task->node);
  else
    uv__wq_push(&task->node);
}

/**
 * 提交任务。返回 0，任务就会恰好执行一次；返回错误码，任务就没有入队。
 * @context 任何线程，不持锁。
 */
int uv__post(struct uv__task* task, enum uv__work_kind kind) {
  uv__threadpool_start();

  uv_mutex_lock(&uv__pool.mutex);
  int err = uv__pool_refusal();
  if (err == 0)
    enqueue(task, kind);
  uv_mutex_unlock(&uv__pool.mutex);
  return err;
}
