#include <signal.h>
#include <sys/eventfd.h>

#include <kit.h>

static const char topic[] = "一轮的次序";

static uv_timer_t timer;
static uv_idle_t idle;
static uv_prepare_t prepare;
static uv_check_t checks[] = {{.data = "check"}, {.data = "check 2"}};

static void on_timer(uv_timer_t* handle) {
  (void)handle;
  say("定时器");
}

static void on_idle(uv_idle_t* handle) {
  say("idle");
  must(uv_idle_stop(handle));
}

static void on_prepare(uv_prepare_t* handle) {
  say("prepare");
  must(uv_prepare_stop(handle));
}

static void on_check(uv_check_t* handle) {
  say("%s", (const char*)handle->data);
  must(uv_check_stop(handle));
}

static void init_all(void) {
  must(uv_timer_init(LOOP, &timer));
  must(uv_idle_init(LOOP, &idle));
  must(uv_prepare_init(LOOP, &prepare));
  must(uv_check_init(LOOP, &checks[0]));
  must(uv_check_init(LOOP, &checks[1]));
}

static void start_all(uint64_t timeout) {
  init_all();
  must(uv_timer_start(&timer, on_timer, timeout, 0));
  must(uv_check_start(&checks[0], on_check));
  must(uv_prepare_start(&prepare, on_prepare));
  must(uv_idle_start(&idle, on_idle));
}

static void on_poll(uv_poll_t* handle, int status, int events) {
  (void)handle, (void)status, (void)events;
  say("描述符");
}

static void on_signal(uv_signal_t* handle, int signum) {
  (void)handle, (void)signum;
  say("信号");
}

static void on_close(uv_handle_t* handle) {
  (void)handle;
  say("关闭");
}

DIFFERENT_BEFORE("1.45", turn_order, "样样都就绪，转一轮",
                 "idle，prepare，描述符，信号，check，关闭，定时器",
                 "定时器，idle，prepare，描述符，信号，check，关闭") {
  uv_poll_t poll;
  uv_signal_t signal;
  start_all(0);
  uv_close((uv_handle_t*)&checks[1], on_close);
  must(uv_signal_init(LOOP, &signal));
  must(uv_signal_start(&signal, on_signal, SIGUSR1));
  must(raise(SIGUSR1));
  must(uv_poll_init(LOOP, &poll, eventfd(1, 0)));
  must(uv_poll_start(&poll, UV_READABLE, on_poll));
  uv_run(LOOP, UV_RUN_NOWAIT);
}

static void start_after_stat(uv_fs_t* req) {
  uv_fs_req_cleanup(req);
  start_all(0);
}

SAME(turn_after_fs, "在 stat 的回调里启动", "check，定时器，idle，prepare") {
  uv_fs_t req;
  must(uv_fs_stat(LOOP, &req, "/", start_after_stat));
  run_loop();
}

SAME(turn_before_run, "在 uv_run 之前启动", "定时器，idle，prepare，check") {
  start_all(0);
  uv_unref((uv_handle_t*)&checks[0]); /* 否则循环会为了它一直睡下去。 */
  run_loop();
}

DIFFERENT_BEFORE("1.44.2", idle_once, "idle 停下自己，UV_RUN_ONCE 还等不等",
                 "idle，prepare，check", "idle，prepare，check，定时器") {
  start_all(200);
  uv_run(LOOP, UV_RUN_ONCE);
}

SAME(hook_start, "启动：没有回调，两个 check，重复启动",
     "EINVAL，0，check 2，check") {
  init_all();
  say("%s", code(uv_idle_start(&idle, NULL)));
  must(uv_check_start(&checks[0], on_check));
  must(uv_check_start(&checks[1], on_check));
  say("%s", code(uv_check_start(&checks[0], NULL)));
  uv_run(LOOP, UV_RUN_NOWAIT);
}

static void say_timeout(void) {
  say("%d", uv_backend_timeout(LOOP));
}

SAME(backend_timeout, "能睡多久：空的，加 check、定时器、idle",
     "0，-1，50，0") {
  init_all();
  must(uv_timer_start(&timer, on_timer, 60000, 0));
  uv_run(LOOP, UV_RUN_NOWAIT);
  must(uv_timer_stop(&timer));
  say_timeout();
  must(uv_check_start(&checks[0], on_check));
  say_timeout();
  must(uv_timer_start(&timer, on_timer, 50, 0));
  say_timeout();
  must(uv_idle_start(&idle, on_idle));
  say_timeout();
}

DIFFERENT(backend_timeout_fresh, "还没有运行过的循环能睡多久", "50", "0") {
  init_all();
  must(uv_timer_start(&timer, on_timer, 50, 0));
  say_timeout();
}
