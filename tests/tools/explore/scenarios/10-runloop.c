#include <requests.h>
#include <uv/runloop.h>

static uv_loop_t loop;
static uv_timer_t timer;
static struct request A, B;
static int expected;

static void cancel_on_timeout(uv_timer_t* handle) {
  explore_say("%s 到期，取消 B", handle);
  expected = uv_cancel((uv_req_t*)&B.req) == 0 ? UV_ECANCELED : 0;
  uv_close((uv_handle_t*)handle, NULL);
}

SCENARIO(timeout_cancels, 1, "提交请求 A 和 B；定时器到期时取消 B") {
  start_pool();
  uv_loop_init(&loop);
  uv_timer_init(&loop, &timer);
  uv_timer_start(&timer, cancel_on_timeout, 10, 0);
  queue(&loop, &A);
  queue(&loop, &B);
  finish(&loop);
  check_delivered(&B);
  explore_check(B.status == expected, "%s 的回调与 uv_cancel 的返回值一致", &B);
}

static uvx_runloop_t runloop;
static uvx_message_t M1, M2;
static int accepted, handled;

static void handle_message(uvx_message_t* message) {
  explore_say("执行消息 %s", message);
  handled++;
}

static void post_two(void* unused) {
  (void)unused;
  accepted += uvx_post(&runloop, &M1, handle_message) == 0;
  accepted += uvx_post_front(&runloop, &M2, handle_message) == 0;
}

SCENARIO(post_and_stop, 0, "一个线程投递两条消息，同时主线程停止消息循环") {
  uvx_runloop_start(&runloop);
  uv_thread_t poster = spawn(post_two, NULL);
  uvx_runloop_stop(&runloop);
  uvx_runloop_join(&runloop);
  join(poster);
  uvx_runloop_destroy(&runloop);
  explore_check(handled == accepted, "消息要么被拒绝，要么被执行", NULL);
}
