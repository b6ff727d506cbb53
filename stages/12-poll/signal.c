/**
 * @file
 * @brief 信号句柄，也就是信号的后半程：循环被唤醒之后，取走记下的信号，调用回调。
 *
 * 和请求的回程是同一个办法：一个加锁的队列，加一个内部的 async 句柄。
 * 通知会合并，次数却记在句柄里，所以处理函数每执行一次，就有一次回调。
 * 取走的信号先记成欠账；轮到回调时句柄不在等它了，才一笔勾销。
 */
#include <string.h>

#include <loop.h>
#include <queue.h>
#include <signals.h>

/**
 * signal_async 的回调。信号排在这一批事件的最后处理，这里只做个记号。
 * @context 循环线程，不持锁。
 */
static void on_signal_async(uv_async_t* signal_async) {
  signal_async->loop->has_signals = true;
}

/**
 * 启动 signal_async。它不让循环存活，uv_walk 和 uv_loop_close 也看不见它。
 * @context 循环线程；信号处理函数碰得到这个循环时，要持有信号锁。
 */
static void start_signal_async(uv_loop_t* loop) {
  uv_async_init(loop, &loop->signal_async, on_signal_async);
  uv_unref((uv_handle_t*)&loop->signal_async);
  QUEUE_REMOVE(&loop->signal_async.handle_node);
}

/**
 * 这个循环上是否初始化过信号句柄。
 * @context 循环线程，不持锁。
 */
static bool uses_signals(const uv_loop_t* loop) {
  return loop->signal_async.loop != NULL;
}

/**
 * 把句柄收到的信号取走，记成欠它的回调。
 * @context 循环线程，持有信号锁。
 */
static void take_caught(uv_signal_t* handle) {
  if (QUEUE_EMPTY(&handle->caught_node))
    return;
  QUEUE_REMOVE(&handle->caught_node);
  QUEUE_INIT(&handle->caught_node);

  handle->due[handle->signum] += handle->caught;
  if (!handle->is_oneshot) /* 一次性的留着它，表示已经用掉。 */
    handle->caught = 0;
  if (QUEUE_EMPTY(&handle->due_node))
    QUEUE_INSERT_TAIL(&handle->loop->due_signals, &handle->due_node);
}

/**
 * 勾销欠句柄的回调。
 * @context 循环线程，不持锁。
 */
static void forget_due(uv_signal_t* handle) {
  memset(handle->due, 0, sizeof(handle->due));
  QUEUE_REMOVE(&handle->due_node);
  QUEUE_INIT(&handle->due_node);
}

/**
 * 队首的那个欠着回调的句柄。
 * @context 循环线程，不持锁。
 */
static uv_signal_t* first_due(QUEUE* queue) {
  return QUEUE_DATA(QUEUE_HEAD(queue), uv_signal_t, due_node);
}

/**
 * 唤醒描述符要关了，别让信号处理函数再去写它。新的信号照样记下；旧账是父进程的。
 * @context 循环线程，不持锁。
 */
void uv__signal_suspend(uv_loop_t* loop) {
  uv_handle_t* signal_async = (uv_handle_t*)&loop->signal_async;
  if (!uv_is_active(signal_async))
    return;
  signal_async->stop(signal_async);
  while (!QUEUE_EMPTY(&loop->due_signals))
    forget_due(first_due(&loop->due_signals));
}

/**
 * 有了新的唤醒描述符。fork 之后已经记下了信号的话，补发通知。
 * @context 循环线程，不持锁。
 */
void uv__signal_resume(uv_loop_t* loop) {
  if (!uses_signals(loop))
    return;
  uv__signal_lock();
  start_signal_async(loop);
  if (!QUEUE_EMPTY(&loop->signal_queue))
    uv_async_send(&loop->signal_async);
  uv__signal_unlock();
}

/**
 * 停下句柄。已经收到的信号不再回调，除非轮到它之前，句柄又启动了。总是返回 0。
 * @context 循环线程，不持锁。
 */
int uv_signal_stop(uv_signal_t* handle) {
  if (handle->signum == 0)
    return 0;

  uv__signal_lock();
  take_caught(handle);
  uv__signal_unlisten(handle);
  handle->signum = 0;
  uv__signal_unlock();
  handle->was_stopped = true;
  uv__handle_set((uv_handle_t*)handle, UV_HANDLE_ACTIVE, false);
  return 0;
}

/**
 * 关闭的句柄不会再启动，欠它的回调也就不必留着。
 * @context 循环线程，不持锁；由 uv_close 调用。
 */
static void uv__signal_close(uv_handle_t* handle) {
  uv_signal_stop((uv_signal_t*)handle);
  forget_due((uv_signal_t*)handle);
}

/**
 * 初始化句柄，它还不活动。总是返回 0。
 * @context 循环线程，不持锁。
 */
int uv_signal_init(uv_loop_t* loop, uv_signal_t* handle) {
  if (!uses_signals(loop)) {
    uv__signal_global_init();
    QUEUE_INIT(&loop->signal_queue);
    QUEUE_INIT(&loop->due_signals);
    start_signal_async(loop);
  }
  *handle = (uv_signal_t){.data = handle->data};
  uv__handle_init(loop, (uv_handle_t*)handle, UV_SIGNAL, uv__signal_close);
  QUEUE_INIT(&handle->caught_node);
  QUEUE_INIT(&handle->due_node);
  return 0;
}

/**
 * 两种启动共用的部分。已经在等这个信号的句柄只换回调，免得中间漏掉一个信号。
 * @context 循环线程，不持锁。
 */
static int uv__signal_start(uv_signal_t* handle, uv_signal_cb cb, int signum,
                            bool is_oneshot) {
  if (signum == 0 || uv_is_closing((uv_handle_t*)handle))
    return UV_EINVAL;
  handle->signal_cb = cb;
  if (signum == handle->signum)
    return 0;

  uv_signal_stop(handle);
  uv__signal_lock();
  handle->signum = signum;
  handle->is_oneshot = is_oneshot;
  int err = uv__signal_listen(handle);
  if (err != 0)
    handle->signum = 0;
  uv__signal_unlock();
  uv__handle_set((uv_handle_t*)handle, UV_HANDLE_ACTIVE, err == 0);
  return err;
}

/**
 * 每收到一次 signum，就调用一次 cb。这会顶掉这个信号原有的处理函数。
 * @return 0；信号不存在、不能捕获，或者句柄已经关闭时是 UV_EINVAL。
 * @context 循环线程，不持锁。
 */
int uv_signal_start(uv_signal_t* handle, uv_signal_cb cb, int signum) {
  return uv__signal_start(handle, cb, signum, false);
}

/**
 * 同 uv_signal_start，但只等一次。没有别的句柄在等的话，信号一到就恢复默认的处理办法。
 * @context 循环线程，不持锁。
 */
int uv_signal_start_oneshot(uv_signal_t* handle, uv_signal_cb cb, int signum) {
  return uv__signal_start(handle, cb, signum, true);
}

/**
 * 回调一次。一次性的句柄随后停下，除非回调自己停下过它：那样的话，它也许已经重新启动了。
 * @context 循环线程，不持锁。
 */
static void call_back(uv_signal_t* handle) {
  handle->was_stopped = false;
  if (handle->signal_cb != NULL)
    handle->signal_cb(handle, handle->signum);
  if (handle->is_oneshot && !handle->was_stopped)
    uv_signal_stop(handle);
}

/**
 * 句柄此刻在等哪个信号，就还哪个信号的账；停着的句柄 signum 是 0，没有账。
 * @context 循环线程，不持锁。
 */
static void pay_due(uv_signal_t* handle) {
  unsigned due[_NSIG]; /* 抄一份：回调期间新欠的，留到下一轮。 */

  memcpy(due, handle->due, sizeof(due));
  forget_due(handle);
  while (due[handle->signum] > 0) {
    due[handle->signum]--;
    call_back(handle);
  }
}

/**
 * 处理到此刻为止收到的信号。信号来得再密，这个函数也会返回。
 * @context 循环线程，不持锁。
 */
void uv__run_signals(uv_loop_t* loop) {
  QUEUE* caught = &loop->signal_queue;
  QUEUE batch;

  if (!loop->has_signals)
    return;
  loop->has_signals = false;
  uv__signal_lock();
  while (!QUEUE_EMPTY(caught))
    take_caught(QUEUE_DATA(QUEUE_HEAD(caught), uv_signal_t, caught_node));
  uv__signal_unlock();

  QUEUE_MOVE(&loop->due_signals, &batch);
  while (!QUEUE_EMPTY(&batch))
    pay_due(first_due(&batch));
}
