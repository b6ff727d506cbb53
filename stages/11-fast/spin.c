/**
 * @file
 * @brief 睡下之前先自旋一小会儿，等到了就省下一次唤醒。
 *
 * 自旋只影响快慢，不影响对错：每次都有时限，结束之后照常检查、照常睡。值不值得自旋，
 * 由循环判断，工作线程只在受到邀请时才跟着做。
 */
#include <inbox.h>
#include <pool.h>
#include <work.h>

/** 循环一次最多自旋多少纳秒。要够一个睡着的工作线程醒过来。 */
#define LOOP_SPIN_NS 50000

/** 工作线程一次最多自旋多少纳秒。要够循环交付一批结果。 */
#define WORKER_SPIN_NS 10000

/**
 * 等到收件箱有动静，或者过了 limit 纳秒。返回等了多久。
 * @context 任何线程，不持锁。
 */
static uint64_t watch(struct uv__inbox* inbox, uint64_t limit) {
  uint64_t start = uv_hrtime();
  uint64_t waited = 0;

  while (waited < limit && atomic_load(&inbox->top) == INBOX_EMPTY)
    waited = uv_hrtime() - start;
  return waited;
}

/**
 * 等一等做完的请求，也请工作线程别急着睡。返回等了多少纳秒。
 * @context 循环线程，不持锁。
 */
uint64_t uv__spin_for_results(uv_loop_t* loop) {
  atomic_store(&uv__pool.spin_invited, true);
  uv__inbox_open(&loop->inbox);
  return watch(&loop->inbox, LOOP_SPIN_NS);
}

/**
 * 等一等新任务。没等到，邀请就作废。
 * @context 工作线程，不持锁。
 */
void uv__spin_for_tasks(void) {
  if (watch(&uv__pool.inbox, WORKER_SPIN_NS) >= WORKER_SPIN_NS)
    atomic_store(&uv__pool.spin_invited, false);
}
