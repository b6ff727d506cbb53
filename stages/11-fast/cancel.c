/**
 * @file
 * @brief 取消：把还在排队的请求直接送进完成队列。
 *
 * 做完的请求不加锁就回到循环，它的节点和 work 指针随时在变，不能再用来辨认状态。
 * 能不能取消只看任务的 is_queued，所以只需要线程池的锁。
 */
#include <stdbool.h>

#include <inbox.h>
#include <pool.h>
#include <queue.h>
#include <uv.h>
#include <work.h>

/**
 * 任务还在排队就把它摘下，返回是否摘到了。
 * @context 循环线程，进入时不持锁。
 */
static bool withdraw(struct uv__task* task) {
  uv_mutex_lock(&uv__pool.mutex);
  bool was_queued = task->is_queued;
  if (was_queued) {
    uv__wq_collect(); /* 收件箱里的节点还没有连成环，摘不下来。 */
    QUEUE_REMOVE(&task->node);
    task->is_queued = false;
  }
  uv__wq_unlock();
  return was_queued;
}

/**
 * 取消还在排队的请求，返回 0；其他状态都返回 UV_EBUSY，什么也不改变。不必唤醒循环：
 * 它每次等待之前都会看完成队列。
 * @context 循环线程，不持锁。
 */
static int uv__work_cancel(struct uv__work* w) {
  uv_loop_t* loop = w->loop;
  bool is_in_flight = loop != NULL;
  if (!is_in_flight || !withdraw(&w->task))
    return UV_EBUSY;

  w->work = uv__cancelled;
  uv__inbox_collect(&loop->inbox, &loop->wq); /* 先做完的先交付。 */
  QUEUE_INSERT_TAIL(&loop->wq, &w->task.node);
  return 0;
}

/** 这种类型的请求是否由线程池执行。 */
static bool is_pool_request(uv_req_type type) {
  return type == UV_WORK || type == UV_FS || type == UV_GETADDRINFO ||
         type == UV_GETNAMEINFO || type == UV_RANDOM;
}

/**
 * 取消一个请求。成功之后它仍然在途：回调稍后照常到来，那时才能释放它。
 * @return 0；请求不在排队时是 UV_EBUSY；不是线程池的请求时是 UV_EINVAL。
 * @context 循环线程，不持锁。
 */
int uv_cancel(uv_req_t* req) {
  if (!is_pool_request(req->type))
    return UV_EINVAL;
  return uv__work_cancel(&req->work_req);
}
