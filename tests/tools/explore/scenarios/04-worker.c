#include <pool.h>
#include <tasks.h>

static struct job A, B, C;

SCENARIO(side_by_side, 2, "提交 A 和 B；A 要等 B，所以它们必须同时执行") {
  start_pool();
  A.needs = &B;
  post(&A);
  post(&B);
  await_job(&A);
}

static void run_and_post(struct uv__task* task) {
  post(&B);
  post(&C);
  run_job(task);
}

SCENARIO(nested_post, 2, "A 在执行时提交 B 和 C，并且等 C") {
  start_pool();
  A = (struct job){.task.run = run_and_post, .needs = &C};
  submit(&A.task);
  await_job(&A);
  await_job(&B);
}

SCENARIO(free_task, 2, "提交 A，它一执行完就释放它") {
  start_pool();
  post(&A);
  await_job(&A);
  explore_free(&A, sizeof(A));
}

SCENARIO(idle_shutdown, 2, "关闭空闲的线程池") {
  start_pool();
  uv__threadpool_cleanup();
}

SCENARIO(busy_shutdown, 2, "提交 A 和 B，马上关闭线程池") {
  start_pool();
  post(&A);
  post(&B);
  uv__threadpool_cleanup();
  explore_check(A.runs + B.runs == 2, "关闭之前接收的任务都执行了", NULL);
}

static void close_pool(void* unused) {
  (void)unused;
  uv__threadpool_cleanup();
}

SCENARIO(two_closers, 1, "两个线程同时关闭线程池") {
  start_pool();
  uv_thread_t other = spawn(close_pool, NULL);
  uv__threadpool_cleanup();
  join(other);
}

static void post_if_open(void* accepted) {
  *(bool*)accepted = submit(task_of(&A)) == 0;
}

SCENARIO(late_post, 2, "一个线程提交 A，同时主线程关闭线程池") {
  static bool accepted;
  uv_thread_t other = spawn(post_if_open, &accepted);
  uv__threadpool_cleanup();
  join(other);
  explore_check(A.runs == accepted, "%s 要么被拒绝，要么被执行", &A);
}
