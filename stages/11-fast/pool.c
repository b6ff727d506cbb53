/**
 * @file
 * @brief 线程池状态的初值，以及它能否接收任务。
 */
#include <fatal.h>
#include <pool.h>

/** 进程里唯一的线程池。 */
struct uv__pool uv__pool = {.once = UV_ONCE_INIT};

/**
 * 初始化那些不能只靠清零的字段。
 * @context 由 uv_once 保证只有一个线程在执行，不持锁。
 */
void uv__pool_init(void) {
  uv__check(uv_mutex_init(&uv__pool.mutex), "uv_mutex_init");
  QUEUE_INIT(&uv__pool.sleepers);
  QUEUE_INIT(&uv__pool.wq);
  QUEUE_INIT(&uv__pool.exit_message);
  QUEUE_INIT(&uv__pool.slow_io_pending_wq);
  QUEUE_INIT(&uv__pool.run_slow_work_message);
}

/**
 * 线程池是否已经开始关闭。退出消息一旦入队就不再出队，看它就知道。
 * @context 任何线程，持有 mutex。
 */
bool uv__pool_is_closing(void) {
  return !QUEUE_EMPTY(&uv__pool.exit_message);
}

/**
 * 线程池能接收任务就返回 0，否则返回拒绝的理由。
 * @context 任何线程，持有 mutex。
 */
int uv__pool_refusal(void) {
  if (uv__pool_is_closing())
    return UV_EINVAL;
  return uv__pool.nthreads == 0 ? UV_EAGAIN : 0;
}
