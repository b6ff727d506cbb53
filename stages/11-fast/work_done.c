/**
 * @file
 * @brief 请求的后半程：从完成队列取出，在循环线程里交付。
 *
 * 循环的收件箱开着，就表示循环在睡下之前一定会来看，工作线程不必唤醒它。
 */
#include <fatal.h>
#include <inbox.h>
#include <queue.h>
#include <work.h>

/** 哨兵：请求的 work 指向它，表示已取消。有用的只是它的地址，它永远不该被调用。 */
void uv__cancelled(struct uv__work* w) {
  (void)w;
  uv__fatal("uv_cancel", "已取消的请求被执行了");
}

/**
 * 交付一个请求。先注销再回调，因为回调可以释放它，也可以再次提交它。
 * @context 循环线程，不持锁。
 */
static void deliver(struct uv__work* w) {
  int status = w->work == uv__cancelled ? UV_ECANCELED : 0;

  w->loop->active_reqs--;
  w->loop->waiting.results++;
  w->loop = NULL;
  w->done(w, status);
}

/**
 * 每次等待之前调用。有请求等着交付就返回 true，调用者不能睡；否则关上收件箱，
 * 下一个结果会来唤醒循环。
 * @context 循环线程，进入时不持锁。
 */
bool uv__work_poll(uv_loop_t* loop, bool may_sleep) {
  bool awaits_results = loop->active_reqs > 0 && QUEUE_EMPTY(&loop->wq);
  if (may_sleep && awaits_results)
    uv__wait_for_results(loop);

  uv_mutex_lock(&loop->wq_mutex);
  if (!uv__inbox_collect(&loop->inbox, &loop->wq))
    uv__inbox_close(&loop->inbox, &loop->wq);
  uv_mutex_unlock(&loop->wq_mutex);
  return !QUEUE_EMPTY(&loop->wq);
}

/**
 * wq_async 的回调：一次取走整个完成队列，在锁外逐个交付。
 * @context 循环线程，进入时不持锁。
 */
void uv__work_done(uv_async_t* wq_async) {
  uv_loop_t* loop = wq_async->loop;
  QUEUE batch;

  uv_mutex_lock(&loop->wq_mutex);
  uv__inbox_collect(&loop->inbox, &loop->wq);
  uv_mutex_unlock(&loop->wq_mutex);

  QUEUE_MOVE(&loop->wq, &batch);
  while (!QUEUE_EMPTY(&batch))
    deliver(QUEUE_DATA(queue_pop(&batch), struct uv__work, task.node));
}
