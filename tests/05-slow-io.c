/* 第 5 阶段的承诺：慢任务最多占一半线程。 */
#include <closer.h>
#include <inspect.h>
#include <job.h>
#include <pool.h>
#include <post.h>
#include <process.h>
#include <runner.h>
#include <spies.h>

static struct job slow[10], fast[10], holders[8];

static void post_slow(struct uv__task* task) {
  assert_ok(uv__post(task, UV__WORK_SLOW_IO));
}

static void post_fast(struct uv__task* task) {
  assert_ok(uv__post(task, UV__WORK_FAST_IO));
}

/* 提交一批慢任务，检查恰好 cap 个在执行，而且其余的线程都能留给普通任务。 */
static void assert_cap(int threads, int cap) {
  for (int i = 0; i < COUNT(slow); i++)
    post_slow(gated(&slow[i]));
  for (int i = 0; i < cap; i++)
    await_start(&slow[i]);
  await_idle(threads - cap);

  occupy(holders, threads - cap);
  for (int i = 0; i < COUNT(slow); i++)
    assert_int_equal(slow[i].runs, i < cap);
}

TEST_EACH(cap, 1, 8,
          "线程数是 1 到 8 时，同时执行的慢任务恰好是 (n + 1) / 2 个") {
  static const int caps[] = {0, 1, 1, 2, 2, 3, 3, 4, 4};
  set_pool_size(n);
  uv__threadpool_start();
  await_idle(n);
  assert_cap(n, caps[n]);
}

TEST(cap_follows_started, "上限按真正启动的线程数计算") {
  set_pool_size(8);
  fail_after(&spy_pthread_create, 3, EAGAIN);
  assert_cap(3, 2);
}

TEST_EACH(others_uncapped, UV__WORK_CPU, UV__WORK_FAST_IO,
          "计算和快 I/O 都能用满所有线程") {
  for (int i = 0; i < 4; i++)
    assert_ok(uv__post(gated(&fast[i]), (enum uv__work_kind)n));
  for (int i = 0; i < 4; i++)
    await_start(&fast[i]);
}

TEST(slot_is_returned, "慢任务每做完一个，就按顺序放进下一个") {
  assert_cap(4, 2);
  release(&holders[0]);
  release(&holders[1]);
  for (int i = 2; i < COUNT(slow); i++) {
    release(&slow[i - 2]);
    await_start(&slow[i]);
    post_fast(quick(&fast[i])); /* 它做完，说明闲着的线程看过标记了。 */
    await_finish(&fast[i]);
    assert_true(i + 1 == COUNT(slow) || slow[i + 1].runs == 0);
  }
}

TEST(overtaking, "普通任务一次次超过等名额的慢任务，慢任务也不会被遗忘") {
  set_pool_size(2);
  post_slow(gated(&slow[0]));
  await_start(&slow[0]);
  post_slow(quick(&slow[1]));
  for (int i = 0; i < COUNT(fast); i++) {
    post_fast(quick(&fast[i]));
    await_finish(&fast[i]);
  }
  await_idle(1);
  assert_int_equal(slow[1].runs, 0);

  release(&slow[0]);
  await_finish(&slow[1]);
}

TEST(fast_keeps_slots, "普通任务做完，不会多出慢任务的名额") {
  for (int i = 0; i < COUNT(fast); i++) {
    post_slow(quick(&slow[i]));
    post_fast(quick(&fast[i]));
  }
  for (int i = 0; i < COUNT(fast); i++) {
    await_finish(&slow[i]);
    await_finish(&fast[i]);
  }
  await_idle(4);
  assert_cap(4, 2);
}

TEST(marker_requeues,
     "标记排一次队只换一个慢任务，下一个要排到积压的任务后面") {
  set_pool_size(1);
  occupy(holders, 1);
  post_fast(quick(&fast[0]));
  post_slow(quick(&slow[0]));
  post_slow(quick(&slow[1]));
  post_fast(quick(&fast[1]));
  release(&holders[0]);
  await_finish(&slow[1]);

  assert_int_equal(fast[0].order, 1);
  assert_int_equal(slow[0].order, 2);
  assert_int_equal(fast[1].order, 3);
  assert_int_equal(slow[1].order, 4);
}

TEST(marker_keeps_place, "再来慢任务，已经在排队的标记也不挪位置") {
  set_pool_size(1);
  occupy(holders, 1);
  post_slow(quick(&slow[0]));
  post_fast(quick(&fast[0]));
  post_slow(quick(&slow[1]));
  release(&holders[0]);
  await_finish(&slow[1]);
  assert_true(slow[0].order < fast[0].order);
}

static void post_and_withdraw(struct job* job) {
  post_slow(quick(job));
  uv_mutex_lock(&uv__pool.mutex);
  QUEUE_REMOVE(&job->task.node);
  uv_mutex_unlock(&uv__pool.mutex);
}

TEST(marker_finds_nothing, "慢任务被撤走，标记不会排两次，落空了也不占名额") {
  set_pool_size(1);
  occupy(holders, 1);
  post_and_withdraw(&slow[0]);
  post_fast(quick(&fast[0]));
  post_and_withdraw(&slow[1]);
  release(&holders[0]);
  await_finish(&fast[0]);

  post_slow(quick(&slow[2]));
  await_finish(&slow[2]);
}

TEST_EACH(cleanup_runs_slow, 1, 4, "关闭时，还在等名额的慢任务也都会做完") {
  set_pool_size(n);
  for (int i = 0; i < COUNT(slow); i++)
    post_slow(gated(&slow[i]));
  begin_cleanup();
  assert_int_equal(uv__post(quick(&fast[0]), UV__WORK_SLOW_IO), UV_EINVAL);
  for (int i = 0; i < COUNT(slow); i++)
    release(&slow[i]);
  await_cleanup();
}

static void check_fresh_cap(void) {
  assert_cap(4, 2);
}

TEST(child_gets_all_slots, "fork 时正在执行的慢任务，不占子进程的名额") {
  assert_cap(4, 2);
  assert_ok(in_child(check_fresh_cap));
}
