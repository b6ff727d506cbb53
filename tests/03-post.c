/* 第 3 阶段的承诺：提交的任务都会执行。 */
#include <stdlib.h>

#include <inspect.h>
#include <job.h>
#include <pool.h>
#include <process.h>
#include <runner.h>
#include <spies.h>
#include <submit.h>

static struct job jobs[1000];

static void run_one_job(void) {
  assert_ok(submit(quick(&jobs[0])));
  await_finish(&jobs[0]);
  assert_int_equal(jobs[0].runs, 1);
}

TEST(first_post_starts, "第一次提交会启动线程池，任务在别的线程里执行") {
  run_one_job();
  assert_int_equal(count_workers(), 4);
  assert_false(pthread_equal(jobs[0].thread, pthread_self()));
}

TEST(post_wakes_sleeper, "提交能唤醒睡着的线程，它做完又回去睡") {
  uv__threadpool_start();
  for (int round = 0; round < 10; round++) {
    await_idle(4);
    run_one_job();
  }
}

static void run_all_jobs(void) {
  for (int i = 0; i < COUNT(jobs); i++)
    assert_ok(submit(quick(&jobs[i])));
  for (int i = 0; i < COUNT(jobs); i++)
    await_finish(&jobs[i]);
}

TEST(fifo, "任务按提交的顺序开始") {
  set_pool_size(1);
  run_all_jobs();
  for (int i = 0; i < COUNT(jobs); i++)
    assert_int_equal(jobs[i].order, i);
}

TEST(post_never_allocates, "提交和执行任务都不分配内存") {
  uv__threadpool_start();
  int before = allocations();
  run_all_jobs();
  assert_int_equal(allocations(), before);
}

enum { PRODUCERS = 4, SHARE = COUNT(jobs) / PRODUCERS };

static void produce(void* first) {
  for (int i = 0; i < SHARE; i++)
    assert_ok(submit(quick((struct job*)first + i)));
}

TEST(many_producers, "几个线程同时提交，每个任务都恰好执行一次") {
  uv_thread_t producers[PRODUCERS];

  for (size_t i = 0; i < PRODUCERS; i++)
    assert_ok(uv_thread_create(&producers[i], produce, &jobs[i * SHARE]));
  for (int i = 0; i < PRODUCERS; i++)
    assert_ok(uv_thread_join(&producers[i]));
  for (int i = 0; i < COUNT(jobs); i++)
    await_finish(&jobs[i]);
  await_idle(4);
  for (int i = 0; i < COUNT(jobs); i++)
    assert_int_equal(jobs[i].runs, 1);
}

static void free_task(struct uv__task* task) {
  free(task);
}

TEST(task_frees_itself, "任务可以在执行时释放自己") {
  struct uv__task* task = malloc(sizeof(*task));
  set_pool_size(1);
  task->run = free_task;
  assert_ok(submit(task));
  run_one_job();
}

TEST(no_threads, "一个线程也没能启动时，每次提交都返回 UV_EAGAIN") {
  fail_after(&spy_pthread_create, 0, EAGAIN);
  assert_int_equal(submit(quick(&jobs[0])), UV_EAGAIN);
  fail_after(&spy_pthread_create, 0, 0);
  assert_int_equal(submit(quick(&jobs[0])), UV_EAGAIN);
  assert_int_equal(jobs[0].runs, 0);
}

TEST(child_runs_tasks, "fork 之后，父子进程都能执行任务") {
  run_one_job();
  await_idle(4);
  assert_ok(in_child(run_one_job));
  run_one_job();
}
