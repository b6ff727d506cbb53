/**
 * @file
 * @brief uv_queue_work：把使用者的两个回调接到 uv__work 上。
 */
#include <queue.h>
#include <work.h>

/**
 * 调用使用者的 work_cb。
 * @context 工作线程，不持锁。
 */
static void uv__queue_work(struct uv__work* w) {
  uv_work_t* req = container_of(w, uv_work_t, work_req);
  req->work_cb(req);
}

/**
 * 调用使用者的 after_work_cb。
 * @context 循环线程，不持锁。
 */
static void uv__queue_done(struct uv__work* w, int status) {
  uv_work_t* req = container_of(w, uv_work_t, work_req);
  if (req->after_work_cb != NULL)
    req->after_work_cb(req, status);
}

/**
 * 在工作线程里执行 work_cb，再回到循环线程执行 after_work_cb。
 * @return 0；work_cb 是 NULL 或线程池已关闭时是 UV_EINVAL；一个工作线程也没能启动时是 UV_EAGAIN。
 * @context 循环线程，不持锁。
 */
int uv_queue_work(uv_loop_t* loop, uv_work_t* req, uv_work_cb work_cb,
                  uv_after_work_cb after_work_cb) {
  if (work_cb == NULL)
    return UV_EINVAL;

  req->type = UV_WORK;
  req->loop = loop;
  req->work_cb = work_cb;
  req->after_work_cb = after_work_cb;
  return uv__work_submit(loop, &req->work_req, UV__WORK_CPU, uv__queue_work,
                         uv__queue_done);
}
