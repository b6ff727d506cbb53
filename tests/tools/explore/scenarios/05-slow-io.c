#include <pool.h>
#include <post.h>
#include <tasks.h>

static struct job A, S1, S2, S3;

static void post_slow(struct job* job) {
  int err = uv__post(task_of(job), UV__WORK_SLOW_IO);
  explore_check(err == 0, "线程池接收 %s", job);
}

SCENARIO(overtake, 2, "提交慢任务 S1、S2 和普通任务 A；两个慢任务都要等 A") {
  start_pool();
  S1.needs = S2.needs = &A;
  post_slow(&S1);
  post_slow(&S2);
  post(&A);
  await_job(&S1);
  await_job(&S2);
}

SCENARIO(two_slow, 2, "提交慢任务 S1 和 S2，名额只有一个") {
  start_pool();
  post_slow(&S1);
  post_slow(&S2);
  await_job(&S1);
  await_job(&S2);
}

SCENARIO(three_slow, 2, "提交慢任务 S1、S2、S3，名额只有一个") {
  start_pool();
  post_slow(&S1);
  post_slow(&S2);
  post_slow(&S3);
  await_job(&S3);
}

SCENARIO(two_slots, 3, "提交慢任务 S1 和 S2，名额有两个；S1 要等 S2") {
  start_pool();
  S1.needs = &S2;
  post_slow(&S1);
  post_slow(&S2);
  await_job(&S1);
}

SCENARIO(slots_return, 3, "提交慢任务 S1 和 S2，名额有两个；最后清点名额") {
  start_pool();
  post_slow(&S1);
  post_slow(&S2);
  explore_settle();
  explore_check(uv__pool.slow_io_work_running == 0,
                "慢任务都执行完，名额就都还回来了", NULL);
}

SCENARIO(slow_shutdown, 2, "提交慢任务 S1 和 S2，马上关闭线程池") {
  start_pool();
  post_slow(&S1);
  post_slow(&S2);
  uv__threadpool_cleanup();
  explore_check(S1.runs == 1, "关闭之前接收的 %s 执行了", &S1);
  explore_check(S2.runs == 1, "关闭之前接收的 %s 执行了", &S2);
}

SCENARIO(slow_and_plain, 1, "依次做完慢任务 S1、普通任务 A、慢任务 S2") {
  start_pool();
  post_slow(&S1);
  await_job(&S1);
  post(&A);
  await_job(&A);
  post_slow(&S2);
  await_job(&S2);
}
