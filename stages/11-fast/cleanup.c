/**
 * @file
 * @brief 线程池的关闭：不再接收新任务，做完已经接收的，再让线程退出。
 *
 * 锁不销毁：迟到的提交者还要拿着锁，才能知道线程池已经关了。
 */
#include <fatal.h>
#include <inbox.h>
#include <pool.h>

/**
 * 关上收件箱，把退出消息排到所有任务后面。别人已经排过了就返回 false。
 * @context 工作线程以外的线程，不持锁。
 */
static bool post_exit_message(void) {
  uv_mutex_lock(&uv__pool.mutex);
  bool is_first = !uv__pool_is_closing();
  if (is_first) {
    uv__inbox_close(&uv__pool.inbox, &uv__pool.wq);
    uv__wq_push(&uv__pool.exit_message);
  }
  uv__wq_unlock();
  return is_first;
}

/**
 * 关闭线程池，等所有工作线程退出。再次调用会立即返回。
 * @context 工作线程以外的线程，不持锁。
 */
void uv__threadpool_cleanup(void) {
  /* 从未启动过的线程池只需准备好锁和队列，不必为了关闭而创建线程。 */
  uv_once(&uv__pool.once, uv__pool_init);
  if (!post_exit_message())
    return;

  for (unsigned i = 0; i < uv__pool.nthreads; i++)
    uv__check(uv_thread_join(&uv__pool.threads[i]), "uv_thread_join");
  uv__threadpool_free_threads();
}
