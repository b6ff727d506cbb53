/**
 * @file
 * @brief 请求的前半程：提交，在工作线程里执行，放进完成队列。
 */
#include <queue.h>
#include <work.h>

/**
 * 执行请求，再把它交回循环。一解锁，请求和循环都可能被释放，所以通知也要在锁里发。
 * @context 工作线程，进入时不持锁。
 */
static void run_work(struct uv__task* task) {
  struct uv__work* w = container_of(task, struct uv__work, task);
  uv_loop_t* loop = w->loop;

  w->work(w);

  uv_mutex_lock(&loop->wq_mutex);
  w->work = NULL;
  QUEUE_INSERT_TAIL(&loop->wq, &task->node);
  uv_async_send(&loop->wq_async);
  uv_mutex_unlock(&loop->wq_mutex);
}

/**
 * 提交请求。返回 0，done 就会在循环线程里恰好调用一次；返回错误码，循环保持原样。
 * @context 循环线程，不持锁。
 */
int uv__work_submit(uv_loop_t* loop, struct uv__work* w,
                    enum uv__work_kind kind, void (*work)(struct uv__work* w),
                    void (*done)(struct uv__work* w, int status)) {
  w->task.run = run_work;
  w->loop = loop;
  w->work = work;
  w->done = done;

  int err = uv__post(&w->task, kind);
  if (err == 0)
    loop->active_reqs++;
  else
    w->loop = NULL;
  return err;
}
