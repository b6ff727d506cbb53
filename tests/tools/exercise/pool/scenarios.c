/* 读者自己的线程池要通过的场景。只用约定里的两个函数；名字的前缀说明它属于哪一步。 */
#include <post.h>
#include <tasks.h>

static struct job A, B, C, S1, S2;

static void post_slow(struct job* job) {
  int err = uv__post(task_of(job), UV__WORK_SLOW_IO);
  explore_check(err == 0, "线程池接收 %s", job);
}

SCENARIO(post_in_turn, 1, "提交 A，等它执行完，释放它；再提交 B，等它执行完") {
  post(&A);
  await_job(&A);
  explore_free(&A, sizeof(A));
  post(&B);
  await_job(&B);
}

SCENARIO(size_two_at_once, 2,
         "提交 A、B、C；A 要等 C，所以要有两个线程同时开工") {
  A.needs = &C;
  post(&A);
  post(&B);
  post(&C);
  await_job(&A);
  await_job(&B);
}

SCENARIO(size_after_nap, 2, "先做完 A；再提交 B 和 C，B 要等 C") {
  post(&A);
  await_job(&A);
  B.needs = &C;
  post(&B);
  post(&C);
  await_job(&B);
}

SCENARIO(lazy_two_posters, 1, "两个线程同时做第一次提交") {
  uv_thread_t other = spawn(post, &B);
  post(&A);
  await_job(&A);
  await_job(&B);
  join(other);
}

SCENARIO(slow_overtaken, 2,
         "提交慢任务 S1、S2 和普通任务 A；两个慢任务都要等 A") {
  S1.needs = S2.needs = &A;
  post_slow(&S1);
  post_slow(&S2);
  post(&A);
  await_job(&S1);
  await_job(&S2);
}

SCENARIO(close_slow, 2, "提交慢任务 S1 和 S2，马上关闭线程池，再关闭一次") {
  post_slow(&S1);
  post_slow(&S2);
  uv__threadpool_cleanup();
  explore_check(S1.runs + S2.runs == 2, "关闭之前接收的任务都执行了", NULL);
  uv__threadpool_cleanup();
}

static void post_if_open(void* accepted) {
  *(bool*)accepted = submit(task_of(&A)) == 0;
}

SCENARIO(close_races_post, 1, "一个线程提交 A，同时主线程关闭线程池") {
  static bool accepted;
  uv_thread_t other = spawn(post_if_open, &accepted);
  uv__threadpool_cleanup();
  join(other);
  explore_check(A.runs == accepted, "%s 要么被拒绝，要么在关闭返回之前执行",
                &A);
}
