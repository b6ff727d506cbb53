/**
 * @file
 * @brief 让 fork 出的子进程接着使用继承来的循环。
 *
 * 子进程得到的是内存在某一瞬间的副本，别的线程当时可能正做到一半，而它们没有跟过来。
 * 所以凡是别的线程会碰的字段，这里都不读，直接重写；只有循环线程访问的那些队列是完整的，
 * 句柄原样保留。
 */
#include <stdatomic.h>

#include <fatal.h>
#include <loop.h>
#include <queue.h>
#include <uv.h>

/**
 * 把在途的请求都留给父进程。锁可能正被一个没跟过来的线程拿着，只能重新初始化。
 * @context 子进程的循环线程，不持锁。
 */
static void forget_requests(uv_loop_t* loop) {
  uv__check(uv_mutex_init(&loop->wq_mutex), "uv_mutex_init");
  QUEUE_INIT(&loop->wq);
  loop->active_reqs = 0;
}

/**
 * 抹掉发送者留下的痕迹。pending 不清，以后的发送都会被合并掉；busy 不清，uv_close 会永远等下去。
 * @context 子进程的循环线程，不持锁。
 */
static void forget_senders(uv_loop_t* loop) {
  QUEUE* node;

  QUEUE_FOREACH (node, &loop->async_handles) {
    uv_async_t* handle = QUEUE_DATA(node, uv_async_t, async_node);
    atomic_store(&handle->pending, 0);
    atomic_store(&handle->busy, 0);
  }
}

/**
 * 换一套自己的描述符。先关后开，腾出的编号正好够用。返回 0 或错误码。
 * @context 子进程的循环线程，不持锁。
 */
static int reopen_backend(uv_loop_t* loop) {
  uv__backend_close(loop);
  return uv__backend_open(loop);
}

/**
 * 让子进程里的循环和父进程脱离关系。要在 fork 之后、使用这个循环之前调用。
 *
 * 句柄都还在。fork 时在途的请求和没处理的通知只属于父进程：这里不会有回调，
 * 请求的内存可以释放或重用，但不能取消。fork 必须发生在循环线程里，而且在这个循环的回调之外。
 * @return 0 或错误码，例如 UV_EMFILE。失败之后循环不能运行，但可以再调用一次。
 * @context 子进程的循环线程，不持锁。
 */
int uv_loop_fork(uv_loop_t* loop) {
  forget_requests(loop);
  forget_senders(loop);
  return reopen_backend(loop);
}
