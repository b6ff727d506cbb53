#include <tasks.h>

static struct job A, B, C;

SCENARIO(first_task, 1, "向还没启动的线程池提交 A，等它执行完") {
  post(&A);
  await_job(&A);
}

SCENARIO(one_by_one, 1, "提交 A，等它执行完；再提交 B，等它执行完") {
  start_pool();
  post(&A);
  await_job(&A);
  post(&B);
  await_job(&B);
}

SCENARIO(two_tasks, 2, "提交 A 和 B，等它们执行完") {
  start_pool();
  post(&A);
  post(&B);
  await_job(&A);
  await_job(&B);
}

SCENARIO(three_tasks, 2, "向还没启动的线程池提交 A、B、C，等它们执行完") {
  post(&A);
  post(&B);
  post(&C);
  await_job(&A);
  await_job(&B);
  await_job(&C);
}

SCENARIO(two_posters, 2, "两个线程同时提交，一个提交 A，一个提交 B") {
  start_pool();
  uv_thread_t other = spawn(post, &B);
  post(&A);
  await_job(&A);
  await_job(&B);
  join(other);
}
