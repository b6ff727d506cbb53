#include <signal.h>

#include <kit.h>

static const char topic[] = "信号";

static uv_signal_t first, second;

static void say_signal(uv_signal_t* handle, int signum) {
  say("%s%s", (const char*)handle->data, signum == SIGUSR1 ? "USR1" : "USR2");
}

static void start(uv_loop_t* loop, uv_signal_t* handle, int signum) {
  handle->data = "";
  must(uv_signal_init(loop, handle));
  must(uv_signal_start(handle, say_signal, signum));
}

static void start_oneshot(void) {
  first.data = "";
  must(uv_signal_init(LOOP, &first));
  must(uv_signal_start_oneshot(&first, say_signal, SIGUSR1));
}

static void turn(void) {
  uv_run(LOOP, UV_RUN_NOWAIT);
}

DIFFERENT(signal_grouping, "连发 USR1、USR2、USR1，转一轮", "USR1，USR1，USR2",
          "USR1，USR2，USR1") {
  start(LOOP, &first, SIGUSR1);
  start(LOOP, &second, SIGUSR2);
  must(raise(SIGUSR1) || raise(SIGUSR2) || raise(SIGUSR1));
  turn();
}

DIFFERENT(signal_oneshot_reused, "一次性的句柄改成长期的，收到信号",
          "USR1，活动 1", "USR1，活动 0") {
  start_oneshot();
  must(uv_signal_stop(&first));
  must(uv_signal_start(&first, say_signal, SIGUSR1));
  must(raise(SIGUSR1));
  turn();
  say("活动 %d", uv_is_active((uv_handle_t*)&first));
}

static void raise_then_adopt(void) {
  first.data = "子进程 ";
  must(raise(SIGUSR1));
  must(uv_loop_fork(LOOP));
  turn();
}

DIFFERENT(signal_before_fork, "子进程在 uv_loop_fork 之前收到信号",
          "子进程 USR1", "父进程 USR1") {
  start(LOOP, &first, SIGUSR1);
  first.data = "父进程 ";
  in_child(raise_then_adopt);
  turn();
}
