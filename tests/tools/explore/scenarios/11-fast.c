#include <pool.h>
#include <requests.h>
#include <tasks.h>

static struct job A, B, C;
static struct request R;
static uv_loop_t loop;

SCENARIO(relay, 3, "提交 A、B、C；A 要等 B，B 要等 C，唤醒必须一路传下去") {
  start_pool();
  A.needs = &B;
  B.needs = &C;
  post(&A);
  post(&B);
  post(&C);
  await_job(&A);
}

SCENARIO(closing_inbox, 1, "A 执行完，线程正要关上收件箱去睡，这时提交 B") {
  start_pool();
  post(&A);
  await_job(&A);
  post(&B);
  await_job(&B);
}

/* 循环自旋过，工作线程做完 R 之后也就会自旋。 */
static void invite_spin(void) {
  start_pool();
  uv_loop_init(&loop);
  queue(&loop, &R);
  uv_run(&loop, UV_RUN_DEFAULT);
}

SCENARIO(spinner_relays, 2, "一个线程在自旋时提交 A 和 B；A 要等 B") {
  invite_spin();
  A.needs = &B;
  post(&A);
  post(&B);
  await_job(&A);
}

SCENARIO(spinner_exits, 2, "一个线程在自旋时提交 A，马上关闭线程池") {
  invite_spin();
  post(&A);
  uv__threadpool_cleanup();
  explore_check(A.runs == 1, "关闭之前提交的 %s 执行了", &A);
}

/* 认定任务长，接力用不着四个线程就会加宽。 */
SCENARIO(wide_relay, 3, "提交 A、B，任务变长了，再提交 C；A 和 B 都要等 C") {
  start_pool();
  A.needs = B.needs = &C;
  post(&A);
  post(&B);
  atomic_store(&uv__pool.tasks_are_long, true);
  post(&C);
  await_job(&A);
  await_job(&B);
}

static struct request batch[4];

SCENARIO(one_batch, 1, "四个请求在途，循环睡到做完三个；做完就释放循环") {
  start_pool();
  uv_loop_init(&loop);
  loop.waiting.way = UV__WAIT_BATCH;
  for (int i = 0; i < 4; i++)
    queue(&loop, &batch[i]);
  finish(&loop);
}
