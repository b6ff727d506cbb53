/**
 * @file
 * @brief 请求的前半程：提交，在工作线程里执行，投进循环的收件箱。
 */
#include <inbox.h>
#include <queue.h>
#include <work.h>

/**
 * 循环可能睡着了：打开收件箱，放入节点，唤醒它。锁挡着交付，所以通知发完之前循环不会被释放。
 * @context 工作线程，进入时不持锁。
 */
static void push_and_wake(uv_loop_t* loop, QUEUE* node) {
  uv_mutex_lock(&loop->wq_mutex);
  uv__inbox_open(&loop->inbox);
  uv__inbox_push(&loop->inbox, node);
  uv_async_send(&loop->wq_async);
  uv_mutex_unlock(&loop->wq_mutex);
}

/**
 * 执行请求，再把它交回循环。一放入成功，请求和循环都可能被释放，不能再碰。
 * @context 工作线程，进入时不持锁。
 */
static void run_work(struct uv__task* task) {
  struct uv__work* w = container_of(task, struct uv__work, task);
  uv_loop_t* loop = w->loop;

  w->work(w);
  w->work = NULL;
  if (uv__completes_batch(loop) || !uv__inbox_push(&loop->inbox, &task->node))
    push_and_wake(loop, &task->node);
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
