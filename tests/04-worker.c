/* 第 4 阶段的承诺：任务同时执行，线程池能关闭。 */
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>

#include <closer.h>
#include <expect.h>
#include <inspect.h>
#include <job.h>
#include <pool.h>
#include <process.h>
#include <runner.h>
#include <spies.h>
#include <submit.h>

static struct job holders[8], jobs[8];

TEST_EACH(burst_wakes_all, 1, 8, "连续提交 n 个任务，n 个睡着的线程同时开工") {
  set_pool_size(n);
  uv__threadpool_start();
  await_idle(n);
  occupy(holders, n);
  await_idle(0);
}

TEST(busy_pool_queues, "线程都在忙时，提交不会阻塞；谁先做完，谁接着做") {
  occupy(holders, 4);
  assert_ok(submit(quick(&jobs[0])));
  assert_int_equal(jobs[0].runs, 0);

  release(&holders[2]);
  await_finish(&jobs[0]);
  assert_true(pthread_equal(jobs[0].thread, holders[2].thread));
}

TEST(running_is_unlinked, "正在执行的任务，节点自成一环") {
  occupy(holders, 1);
  assert_true(QUEUE_EMPTY(&holders[0].task.node));
}

TEST_UNTIL(10, no_needless_signal, "没有空闲线程时，提交不发唤醒") {
  occupy(holders, 4);
  int before = spy_pthread_cond_signal.calls;
  assert_ok(submit(quick(&jobs[0])));
  assert_int_equal(spy_pthread_cond_signal.calls, before);
}

static void submit_another(struct uv__task* task) {
  (void)task;
  assert_ok(submit(&jobs[0].task));
}

TEST(task_submits_task, "任务里可以再提交任务") {
  static struct uv__task parent = {.run = submit_another};
  set_pool_size(1);
  quick(&jobs[0]);
  assert_ok(submit(&parent));
  await_finish(&jobs[0]);
}

TEST_EACH(cleanup_stops_all, 1, 8, "一条退出消息让所有睡着的线程都退出") {
  set_pool_size(n);
  uv__threadpool_start();
  await_idle(n);
  uv__threadpool_cleanup();
  while (count_workers() != 0) /* join 返回之后，内核还要一瞬间才除名。 */
    sched_yield();
}

TEST(cleanup_drains, "关闭时，已经接收的任务都会做完，新的任务被拒绝") {
  static struct job late;
  set_pool_size(1);
  occupy(holders, 1);
  for (int i = 0; i < COUNT(jobs); i++)
    assert_ok(submit(quick(&jobs[i])));

  begin_cleanup();
  assert_int_equal(submit(quick(&late)), UV_EINVAL);
  release(&holders[0]);
  await_cleanup();

  for (int i = 0; i < COUNT(jobs); i++)
    assert_int_equal(jobs[i].runs, 1);
  assert_int_equal(late.runs, 0);
}

TEST(cleanup_frees, "关闭之后不留下内存") {
  set_pool_size(5);
  uv__threadpool_start();
  uv__threadpool_cleanup();
  expect(uv__pool.threads == NULL, "线程数组 uv__pool.threads 还没有释放。");
}

TEST(cleanup_twice, "重复关闭没有影响，关闭之后提交返回 UV_EINVAL") {
  set_pool_size(5);
  uv__threadpool_start();
  uv__threadpool_cleanup();
  uv__threadpool_cleanup();
  assert_int_equal(submit(quick(&jobs[0])), UV_EINVAL);
}

TEST(cleanup_unstarted, "关闭从未启动的线程池，不会创建线程") {
  uv__threadpool_cleanup();
  assert_int_equal(submit(quick(&jobs[0])), UV_EINVAL);
  assert_int_equal(spy_pthread_create.calls, 0);
}

static void use_pool_in_child(void) {
  set_pool_size(1);
  assert_ok(submit(quick(&jobs[1])));
  await_finish(&jobs[1]);
  assert_int_equal(jobs[0].runs, 0);
}

TEST(child_drops_backlog, "fork 时还在排队的任务只在父进程里执行") {
  occupy(holders, 4);
  assert_ok(submit(quick(&jobs[0])));
  assert_ok(in_child(use_pool_in_child));
  assert_ok(in_child(uv__threadpool_cleanup));
  release(&holders[0]);
  await_finish(&jobs[0]);
}

static void exit_with_7(struct uv__task* task) {
  (void)task;
  exit(7);
}

static void exit_beside_blocked_worker(void) {
  occupy(holders, 1);
  exit(7);
}

static void exit_inside_task(void) {
  static struct uv__task task = {.run = exit_with_7};
  gated(&jobs[0]);
  assert_ok(submit(&task));
  await_start(&jobs[0]); /* 它没有提交，永远等不到。 */
}

TEST(exit_never_waits, "不管工作线程在做什么，exit 都立即结束进程") {
  assert_int_equal(in_child(exit_beside_blocked_worker), exited_with(7));
  assert_int_equal(in_child(exit_inside_task), exited_with(7));
}
