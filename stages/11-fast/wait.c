/**
 * @file
 * @brief 循环怎样等结果：自旋，攒一批，还是直接睡。
 *
 * 先用前一种，亏得多了就换下一种，过一阵再从头试。前两种都有时限，而且之后照常检查、
 * 照常睡，所以选错了只是慢一点。
 */
#include <poll.h>
#include <sys/param.h>

#include <inbox.h>
#include <pool.h>
#include <work.h>

/** 睡下再醒来，大约要多少纳秒。 */
#define SLEEP_COST_NS 20000

/** 一个结果最多值得自旋多少纳秒。再久，等的多半是一个刚被唤醒的线程。 */
#define MAX_WORTH_NS 5000

/** 一次最多记多少纳秒的亏损，免得偶尔被抢占一回就换了办法。 */
#define MAX_LOSS_NS 25000

/** 累计亏了这么多纳秒就换一种办法。头几次多半在等工作线程醒来，不能只试一次。 */
#define MAX_DEBT_NS 100000

/** 放弃自旋之后，再等多少次就从头试。 */
#define RETRY_AFTER 2048

/** 一次最多等多少个在途的请求。 */
#define MAX_AWAITED 64

/** 一批至少要有几个结果，才值得攒。 */
#define MIN_BATCH 2

/** 攒一批最多等多少纳秒。剩下的任务可能阻塞，已经做完的不能陪着等。 */
#define BATCH_WAIT_NS 250000

/**
 * 这一次在等多少个请求。
 * @context 循环线程，不持锁。
 */
static int awaited(const uv_loop_t* loop) {
  return (int)MIN(loop->active_reqs, MAX_AWAITED);
}

/**
 * 这个结果是否凑满了循环在等的那一批。要在把它放进收件箱之前调用。
 * @context 工作线程，不持锁。
 */
bool uv__completes_batch(uv_loop_t* loop) {
  return atomic_load(&loop->batch_left) > 0 &&
         atomic_fetch_sub(&loop->batch_left, 1) == 1;
}

/**
 * 开着收件箱睡下，做完四分之三才醒；别的事件照样叫得醒。返回是否没有等到超时。
 * @context 循环线程，不持锁。
 */
static bool wait_for_batch(uv_loop_t* loop) {
  struct pollfd backend = {.fd = loop->backend_fd, .events = POLLIN};
  const struct timespec limit = {.tv_nsec = BATCH_WAIT_NS};
  int batch = awaited(loop) * 3 / 4;
  if (batch < MIN_BATCH)
    return false;

  atomic_store(&loop->batch_left, batch);
  uv__inbox_open(&loop->inbox);
  int ready = ppoll(&backend, 1, &limit, NULL);
  atomic_store(&loop->batch_left, 0);
  return ready != 0;
}

/**
 * 自旋一次，返回亏了多少纳秒。睡一觉等得到一批请求，所以一个结果只值其中的一份。
 * @context 循环线程，不持锁。
 */
static int64_t loss_by_spinning(uv_loop_t* loop) {
  int64_t worth = MIN(SLEEP_COST_NS / awaited(loop), MAX_WORTH_NS);
  int64_t saved = worth * loop->waiting.results;

  loop->waiting.results = 0;
  return (int64_t)uv__spin_for_results(loop) - saved;
}

/**
 * 换一种办法，账从头记。连一批都等不到，多半是任务长，顺便告诉线程池。
 * @context 循环线程，不持锁。
 */
static void switch_to(struct uv__waiting* waiting, enum uv__wait_way way) {
  *waiting = (struct uv__waiting){.way = way};
  atomic_store(&uv__pool.tasks_are_long, way == UV__WAIT_SLEEP);
}

/**
 * 记一笔账；loss 是负数就是赚了。赚的只能抵旧账，不能存着。
 * @context 循环线程，不持锁。
 */
static void keep_score(struct uv__waiting* waiting, int64_t loss) {
  waiting->debt = MAX(0, waiting->debt + MIN(loss, MAX_LOSS_NS));
  if (waiting->debt >= MAX_DEBT_NS)
    switch_to(waiting, waiting->way + 1);
}

/**
 * 用最近还划算的办法，等一等做完的请求。返回时不一定有结果。
 * @context 循环线程，不持锁。
 */
void uv__wait_for_results(uv_loop_t* loop) {
  struct uv__waiting* waiting = &loop->waiting;

  if (waiting->way != UV__WAIT_SPIN && ++waiting->waits == RETRY_AFTER)
    switch_to(waiting, UV__WAIT_SPIN);
  if (waiting->way == UV__WAIT_SPIN)
    keep_score(waiting, loss_by_spinning(loop));
  else if (waiting->way == UV__WAIT_BATCH)
    keep_score(waiting, wait_for_batch(loop) ? -MAX_LOSS_NS : MAX_LOSS_NS);
}
