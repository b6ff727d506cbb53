#include <expect.h>
#include <pool.h>
#include <runner.h>

static QUEUE slow[10];

/* 假装有 nthreads 个线程，慢队列里排满了任务。 */
static void pretend(int nthreads) {
  uv__pool_init();
  uv__pool.nthreads = (unsigned)nthreads;
  for (int i = 0; i < COUNT(slow); i++)
    QUEUE_INSERT_TAIL(&uv__pool.slow_io_pending_wq, &slow[i]);
  uv_mutex_lock(&uv__pool.mutex);
}

static QUEUE* take(void) {
  QUEUE_INIT(&uv__pool.wq);
  QUEUE_INIT(&uv__pool.run_slow_work_message);
  return uv__slow_io_take();
}

TEST_EACH(threshold, 1, 8, "名额是线程数的一半，向上取整") {
  int taken = 0;
  pretend(n);
  while (taken < COUNT(slow) && take() != NULL)
    taken++;
  expect(taken < COUNT(slow), "排队的慢任务全都换到了，没有上限。");
  expect(taken == (n + 1) / 2, "%d 个线程时，上限是 %d，应当是 %d。", n, taken,
         (n + 1) / 2);
}

TEST(slow_fifo, "慢任务排到慢队列的队尾") {
  QUEUE node;
  pretend(4);
  uv__slow_io_push(&node);
  expect(uv__pool.slow_io_pending_wq.prev == &node, "它不在队尾。");
}

TEST(slow_is_unlinked, "换到的慢任务，节点自成一环") {
  pretend(4);
  QUEUE* node = take();
  expect(QUEUE_EMPTY(node), "它还指着原来的邻居。");
}
