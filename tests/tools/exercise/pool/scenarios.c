/* 读者自己的线程池要通过的场景，plots.py 生成的那些之外的。名字的前缀说明它属于哪一步。 */
#include <post.h>
#include <tasks.h>

static struct job A, B;

SCENARIO(post_in_turn, 1, "提交 A，等它执行完，释放它；再提交 B，等它执行完") {
  post(&A);
  await_job(&A);
  explore_free(&A, sizeof(A));
  post(&B);
  await_job(&B);
}

SCENARIO(lazy_two_posters, 1, "两个线程同时做第一次提交") {
  uv_thread_t other = spawn(post, &B);
  post(&A);
  await_job(&A);
  await_job(&B);
  join(other);
}

static void closer(void* unused) {
  (void)unused;
  uv__threadpool_cleanup();
}

SCENARIO(close_twice, 2, "提交 A，关闭线程池，再关闭一次") {
  post(&A);
  uv__threadpool_cleanup();
  uv__threadpool_cleanup();
}

SCENARIO(close_together, 1, "提交 A，两个线程同时关闭线程池") {
  post(&A);
  uv_thread_t other = spawn(closer, NULL);
  uv__threadpool_cleanup();
  join(other);
  explore_check(A.runs == 1, "%s 已经执行完", &A);
}
