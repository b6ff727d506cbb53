/**
 * @file
 * @brief 向线程池提交任务。
 *
 * 收件箱开着，普通任务投进去就行。需要唤醒线程，或者线程池不再接收任务时，它是关着的，
 * 提交者就加锁来办。
 */
#include <pool.h>
#include <post.h>

/**
 * 按种类把任务放进它该去的队列。
 * @context 任何线程，持有 mutex。
 */
static void enqueue(struct uv__task* task, enum uv__work_kind kind) {
  uv__wq_collect(); /* 收件箱里的任务来得更早。 */
  if (kind == UV__WORK_SLOW_IO)
    uv__slow_io_push(&task->node);
  else
    uv__wq_push(&task->node);
}

/**
 * 慢任务要和标记打交道；任务长的时候，省下的唤醒又不值得等。这两种情况都不走收件箱。
 * @context 任何线程，不必持锁。
 */
static bool may_use_inbox(enum uv__work_kind kind) {
  return kind != UV__WORK_SLOW_IO && !atomic_load(&uv__pool.tasks_are_long);
}

/**
 * 提交任务。返回 0，任务就会恰好执行一次；返回错误码，任务就没有入队。
 * @context 任何线程，不持锁。
 */
int uv__post(struct uv__task* task, enum uv__work_kind kind) {
  uv__threadpool_start();

  task->is_queued = true;
  if (may_use_inbox(kind) && uv__inbox_push(&uv__pool.inbox, &task->node))
    return 0;

  uv_mutex_lock(&uv__pool.mutex);
  int err = uv__pool_refusal();
  if (err == 0)
    enqueue(task, kind);
  uv__wq_unlock();
  return err;
}
