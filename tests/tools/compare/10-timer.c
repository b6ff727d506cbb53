#include <signal.h>
#include <sys/time.h>

#include <kit.h>

static const char topic[] = "定时器与停止";

static uv_timer_t timers[4] = {
    {.data = "A"}, {.data = "B"}, {.data = "C"}, {.data = "D"}};
static uv_timer_t* const timer = &timers[0];
static int callbacks;

static void say_name(uv_timer_t* handle) {
  say("%s", (const char*)handle->data);
}

static void count(uv_timer_t* handle) {
  if (++callbacks == 3)
    uv_timer_stop(handle);
}

static void start(uv_timer_t* handle, uv_timer_cb callback, uint64_t timeout,
                  uint64_t repeat) {
  must(uv_timer_init(LOOP, handle));
  must(uv_timer_start(handle, callback, timeout, repeat));
}

SAME(timer_order, "A 到 D 分别定在 3、1、3、0 毫秒后", "D，B，A，C") {
  const uint64_t timeouts[] = {3, 1, 3, 0};
  for (int i = 0; i < 4; i++)
    start(&timers[i], say_name, timeouts[i], 0);
  run_loop();
}

SAME(timer_repeat, "重复的定时器，第三次回调里停下", "3 次回调，间隔 2") {
  start(timer, count, 1, 2);
  run_loop();
  say("%d 次回调", callbacks);
  say("间隔 %d", (int)uv_timer_get_repeat(timer));
}

SAME(timer_again, "定在 50，间隔改成 70，再 again", "还剩 50，还剩 70") {
  start(timer, count, 50, 0);
  uv_timer_set_repeat(timer, 70);
  say("还剩 %d", (int)uv_timer_get_due_in(timer));
  must(uv_timer_again(timer));
  say("还剩 %d", (int)uv_timer_get_due_in(timer));
}

static void say_async(uv_async_t* handle) {
  (void)handle;
  say("async");
}

DIFFERENT_BEFORE("1.45", timers_after_poll, "A 已到期，async 有通知，转一轮",
                 "async，A", "A，async") {
  uv_async_t async;
  must(uv_async_init(LOOP, &async, say_async));
  uv_async_send(&async);
  start(timer, say_name, 0, 0);
  uv_run(LOOP, UV_RUN_NOWAIT);
}

static void restart_now(uv_timer_t* handle) {
  if (++callbacks < 3)
    must(uv_timer_start(handle, restart_now, 0, 0));
}

DIFFERENT_BEFORE("1.48", zero_timeout, "回调里把自己定在 0 毫秒后，转一轮",
                 "1 次回调", "3 次回调") {
  start(timer, restart_now, 0, 0);
  uv_run(LOOP, UV_RUN_NOWAIT);
  say("%d 次回调", callbacks);
}

SAME(timer_errors, "没启动就 again；没有回调；已经关闭",
     "EINVAL，EINVAL，EINVAL") {
  must(uv_timer_init(LOOP, timer));
  say("%s", code(uv_timer_again(timer)));
  say("%s", code(uv_timer_start(timer, NULL, 1, 0)));
  uv_close((uv_handle_t*)timer, NULL);
  say("%s", code(uv_timer_start(timer, count, 1, 0)));
}

static void say_state(void) {
  const uv_handle_t* handle = (uv_handle_t*)timer;
  say("%d/%d", uv_is_active(handle), uv_is_closing(handle));
}

SAME(handle_state, "启动、停止、关闭之后的 active/closing", "1/0，0/0，0/1") {
  start(timer, count, 1, 0);
  say_state();
  uv_timer_stop(timer);
  say_state();
  uv_close((uv_handle_t*)timer, NULL);
  say_state();
}

SAME(cached_time, "睡一会儿再更新时间，uv_now", "不变，变大") {
  uint64_t before = uv_now(LOOP);
  uv_sleep(20);
  say(uv_now(LOOP) == before ? "不变" : "变了");
  uv_update_time(LOOP);
  say(uv_now(LOOP) > before ? "变大" : "没有变大");
}

static void visit(uv_handle_t* handle, void* unused) {
  (void)unused;
  say("%s", handle->type == UV_TIMER ? (const char*)handle->data : "内部句柄");
}

SAME(walk, "A、B、C 里的 B 正在关闭，uv_walk", "A，B，C") {
  for (int i = 0; i < 3; i++)
    must(uv_timer_init(LOOP, &timers[i]));
  uv_close((uv_handle_t*)&timers[1], NULL);
  uv_walk(LOOP, visit, NULL);
}

static void stop_loop(uv_work_t* req, int status) {
  must(status);
  callbacks++;
  uv_stop(req->loop);
}

SAME(stop_finishes_batch, "同批三个请求，第一个回调就 uv_stop",
     "返回 1，3 次回调") {
  uv_work_t reqs[3];

  set_pool_size("1");
  for (int i = 0; i < 3; i++)
    must(uv_queue_work(LOOP, &reqs[i], do_nothing, stop_loop));
  hold_workers(1);
  say("返回 %d", uv_run(LOOP, UV_RUN_DEFAULT));
  say("%d 次回调", callbacks);
  release_workers();
  run_loop();
}

static void ignore(int signal_number) {
  (void)signal_number;
}

DIFFERENT(once_with_signals, "UV_RUN_ONCE 等定时器时信号不断", "等到了",
          "提前返回") {
  const struct timeval tick = {.tv_usec = 1000};

  sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
  must(setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL));
  start(timer, count, 200, 0);
  uv_run(LOOP, UV_RUN_ONCE);
  must(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
  say(callbacks == 1 ? "等到了" : "提前返回");
}

static void scribble(uv_handle_t* handle) {
  memset(handle, 0xAB, sizeof(uv_timer_t));
}

static void close_and_run(uv_handle_t* handle, void* visits) {
  ++*(int*)visits;
  uv_close(handle, scribble);
  run_loop();
}

SAME(walk_and_free, "uv_walk 的回调关闭句柄并运行循环", "访问了 3 个") {
  uv_timer_t three[3];
  int visits = 0;
  for (int i = 0; i < 3; i++)
    must(uv_timer_init(LOOP, &three[i]));
  uv_walk(LOOP, close_and_run, &visits);
  say("访问了 %d 个", visits);
}
