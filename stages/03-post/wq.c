/**
 * @file
 * @brief 任务队列上的入队、睡眠和唤醒。
 *
 * 工作线程“发现没事做，于是睡下”，提交者“放入任务，于是唤醒”，两件事都在 mutex 里做完，
 * 所以总有先后：要么工作线程看见新任务，要么提交者看见它已经睡下。唤醒不会丢。
 */
#include <pool.h>

/**
 * 睡到被唤醒为止。醒来不等于有事可做，调用者必须重新检查。
 * @context 工作线程，持有 mutex；睡着的时候锁是放开的。
 */
void uv__wq_wait(void) {
  uv__pool.idle_threads++;
  uv_cond_wait(&uv__pool.cond, &uv__pool.mutex);
  uv__pool.idle_threads--;
}

/**
 * 有空闲线程就唤醒一个。没有也不要紧：忙着的线程做完手头的事，会回来看队列。
 * @context 任何线程，持有 mutex。
 */
void uv__wq_wake(void) {
  if (uv__pool.idle_threads > 0)
    uv_cond_signal(&uv__pool.cond);
}

/**
 * 把节点排到 wq 的队尾，并为它唤醒一个线程。
 * @context 任何线程，持有 mutex。
 */
void uv__wq_push(QUEUE* node) {
  QUEUE_INSERT_TAIL(&uv__pool.wq, node);
  uv__wq_wake();
}
