/**
 * @file
 * @brief 睡下之前先自旋一小会儿，等到了就省下一次唤醒。
 *
 * 自旋只影响快慢，不影响对错：每次都有时限，结束之后照常检查、照常睡。值不值得盯着收件箱等，
 * 由循环判断，工作线程只在受到邀请时才跟着做。
 */
#include <inbox.h>
#include <pool.h>
#include <spin.h>

/** 循环一次最多自旋多少纳秒。要够一个睡着的工作线程醒过来。 */
#define LOOP_SPIN_NS 50000

/** 工作线程一次最多自旋多少纳秒。要够循环交付一批结果。 */
#define WORKER_SPIN_NS 10000

/** 抢不到锁时退让多少纳秒。要够持锁的线程连做几十个空任务。 */
#define BACKOFF_NS 2000

/** 超过这么多纳秒才等到，也算落空：不如把核让给干活的线程。 */
#define QUICK_NS 5000

/** 接连落空几次就休息。头几次多半在等工作线程醒来，不能只试一次。 */
#define MAX_MISSES 8

/** 第一次休息跳过多少次自旋。 */
#define MIN_PENALTY 64

/** 一次休息最多跳过多少次自旋。 */
#define MAX_PENALTY 2048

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
 * 记下一次自旋的成败。惩罚成倍地涨，一点一点地消。
 * @context 循环线程，不持锁。
 */
static void keep_score(struct uv__spin* spin, bool was_quick) {
  if (was_quick) {
    spin->misses = 0;
    if (spin->penalty > 0)
      spin->penalty--;
  } else if (++spin->misses == MAX_MISSES) {
    unsigned longer = 2 * spin->penalty + MIN_PENALTY;
    spin->penalty = longer < MAX_PENALTY ? longer : MAX_PENALTY;
    spin->rest = spin->penalty;
    spin->misses = 0;
  }
}

/**
 * 如果最近的自旋还划算，就等一等做完的请求。
 * @context 循环线程，不持锁。
 */
void uv__spin_for_results(uv_loop_t* loop) {
  if (uv__inbox_has_nodes(&loop->inbox))
    return; /* 不用等，也就不能算作自旋的功劳。 */
  if (loop->spin.rest > 0) {
    loop->spin.rest--;
    return;
  }
  atomic_store(&uv__pool.spin_invited, true);
  uv__inbox_open(&loop->inbox);
  keep_score(&loop->spin, watch(&loop->inbox, LOOP_SPIN_NS) < QUICK_NS);
}

/**
 * 等一等新任务。没等到，邀请就作废。
 * @context 工作线程，不持锁。
 */
void uv__spin_for_tasks(void) {
  if (watch(&uv__pool.inbox, WORKER_SPIN_NS) >= WORKER_SPIN_NS)
    atomic_store(&uv__pool.spin_invited, false);
}

/**
 * 加锁。锁在别人手里，就先退让一会儿再去排队，其间不碰它。
 * @context 工作线程，返回时持有 mutex。
 */
void uv__lock_with_backoff(uv_mutex_t* mutex) {
  if (pthread_mutex_trylock(mutex) == 0)
    return;

  uint64_t deadline = uv_hrtime() + BACKOFF_NS;
  while (uv_hrtime() < deadline)
    continue;
  uv_mutex_lock(mutex);
}
