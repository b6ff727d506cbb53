#include <requests.h>

static uv_loop_t loop;
static struct request A, B, C, S1, S2;
static struct milestone started, go;

static void start(void) {
  start_pool();
  uv_loop_init(&loop);
}

/* 取消一个请求，返回它的回调应当得到的 status。 */
static int cancel(struct request* request) {
  explore_say("uv_cancel(%s)", request);
  bool cancelled = uv_cancel((uv_req_t*)&request->req) == 0;
  explore_say(cancelled ? "uv_cancel 返回 0" : "uv_cancel 返回 UV_EBUSY", NULL);
  return cancelled ? UV_ECANCELED : 0;
}

static void check_status(const struct request* request, int expected) {
  check_delivered(request);
  explore_check(request->status == expected,
                "%s 的回调与 uv_cancel 的返回值一致", request);
}

SCENARIO(cancel_one, 1, "提交请求 A，马上取消它，再运行循环") {
  start();
  queue(&loop, &A);
  int expected = cancel(&A);
  finish(&loop);
  check_status(&A, expected);
}

static void run_until_go(uv_work_t* req) {
  A.runs++;
  explore_announce(&started, "开始执行 A");
  explore_await(&go, "放行");
  explore_say("执行完 %s", req);
}

SCENARIO(cancel_running, 1, "提交请求 A，等它开始执行，再取消它") {
  start();
  uv_queue_work(&loop, &A.req, run_until_go, record_status);
  explore_await(&started, "A 开始执行");
  explore_check(cancel(&A) == 0, "正在执行的 %s 不能取消", &A);
  explore_announce(&go, "放行 A");
  finish(&loop);
  check_status(&A, 0);
}

SCENARIO(cancel_middle, 2, "提交请求 A、B、C，取消 B，再运行循环") {
  start();
  queue(&loop, &A);
  queue(&loop, &B);
  queue(&loop, &C);
  int expected = cancel(&B);
  uv_run(&loop, UV_RUN_DEFAULT);
  check_status(&B, expected);
}

SCENARIO(cancel_again, 1, "提交请求 A，连续取消两次") {
  start();
  queue(&loop, &A);
  int expected = cancel(&A);
  explore_check(cancel(&A) == 0, "第二次取消 %s 得到 UV_EBUSY", &A);
  finish(&loop);
  check_status(&A, expected);
}

SCENARIO(cancel_slow, 2, "提交慢请求 S1 和 S2，取消 S2，再放行 S1") {
  start();
  S1.needs = &go;
  queue_slow(&loop, &S1);
  queue_slow(&loop, &S2);
  explore_check(cancel(&S2) != 0, "还在等名额的 %s 可以取消", &S2);
  explore_announce(&go, "放行 S1");
  uv_run(&loop, UV_RUN_DEFAULT);
  check_status(&S2, UV_ECANCELED);
}

SCENARIO(cancel_and_post, 2, "提交慢请求 S1，取消它，再提交慢请求 S2") {
  start();
  queue_slow(&loop, &S1);
  int expected = cancel(&S1);
  queue_slow(&loop, &S2);
  uv_run(&loop, UV_RUN_DEFAULT);
  check_status(&S1, expected);
}
