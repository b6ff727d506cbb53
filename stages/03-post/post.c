/**
 * @file
 * @brief 向线程池提交任务。
 */
#include <pool.h>
#include <post.h>

/**
 * 提交任务。返回 0，任务就会恰好执行一次；返回错误码，任务就没有入队。
 * @context 任何线程，不持锁。
 */
int uv__post(struct uv__task* task) {
  uv__threadpool_start();

  uv_mutex_lock(&uv__pool.mutex);
  int err = uv__pool_refusal();
  if (err == 0)
    uv__wq_push(&task->node);
  uv_mutex_unlock(&uv__pool.mutex);
  return err;
}
