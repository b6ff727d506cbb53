/**
 * @file
 * @brief 取消：把还在排队的请求直接送进完成队列。
 *
 * 在途的请求有四种状态，从节点和 work 指针就能认出来：
 *
 * | 状态   | 节点               | work          |
 * |--------|--------------------|---------------|
 * | 排队中 | 在任务队列或慢队列 | 原来的函数    |
 * | 执行中 | 自成一环           | 原来的函数    |
 * | 已完成 | 在完成队列         | NULL          |
 * | 已取消 | 在完成队列         | uv__cancelled |
 *
 * 状态在 mutex 或 wq_mutex 里改变。同时拿两把锁的只有这里，顺序是先 mutex，后 wq_mutex。
 */
#include <stdbool.h>

#include <pool.h>
#include <queue.h>
#include <uv.h>
#include <work.h>

/**
 * 在途的请求是否还在排队。
 * @context 循环线程，持有 mutex 和 wq_mutex。
 */
static bool is_queued(const struct uv__work* w) {
  bool is_running = QUEUE_EMPTY(&w->task.node);
  bool is_finished = w->work == NULL;
  bool is_cancelled = w->work == uv__cancelled;
  return !is_running && !is_finished && !is_cancelled;
}

/**
 * 把排队中的请求摘下，标成已取消，放进完成队列。
 * @context 循环线程，持有 mutex 和 wq_mutex。
 */
static void withdraw(struct uv__work* w) {
  QUEUE_REMOVE(&w->task.node);
  w->work = uv__cancelled;
  QUEUE_INSERT_TAIL(&w->loop->wq, &w->task.node);
}

/**
 * 取消还在排队的请求，返回 0；其他状态都返回 UV_EBUSY，什么也不改变。
 * @context 循环线程，进入时不持锁。
 */
static int uv__work_cancel(struct uv__work* w) {
  uv_loop_t* loop = w->loop;
  bool is_in_flight = loop != NULL;
  if (!is_in_flight)
    return UV_EBUSY;

  uv_mutex_lock(&uv__pool.mutex);
  uv_mutex_lock(&loop->wq_mutex);
  bool can_cancel = is_queued(w);
  if (can_cancel)
    withdraw(w);
  uv_mutex_unlock(&loop->wq_mutex);
  uv_mutex_unlock(&uv__pool.mutex);

  if (!can_cancel)
    return UV_EBUSY;
  uv_async_send(&loop->wq_async);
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
