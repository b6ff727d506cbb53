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

static void say_action(void) {
  struct sigaction action;
  must(sigaction(SIGUSR1, NULL, &action));
  say(action.sa_handler == SIG_DFL ? "恢复默认" : "仍然捕获");
}

static void turn(void) {
  uv_run(LOOP, UV_RUN_NOWAIT);
}

SAME(signal_counts, "连发 USR2、USR1、USR1，转一轮", "USR2，USR1，USR1") {
  start(LOOP, &first, SIGUSR1);
  start(LOOP, &second, SIGUSR2);
  must(raise(SIGUSR2) || raise(SIGUSR1) || raise(SIGUSR1));
  turn();
}

DIFFERENT(signal_grouping, "连发 USR1、USR2、USR1，转一轮", "USR1，USR1，USR2",
          "USR1，USR2，USR1") {
  start(LOOP, &first, SIGUSR1);
  start(LOOP, &second, SIGUSR2);
  must(raise(SIGUSR1) || raise(SIGUSR2) || raise(SIGUSR1));
  turn();
}

SAME(signal_stop, "两个句柄，信号到了之后逐个停下",
     "仍然捕获，USR1，恢复默认") {
  start(LOOP, &first, SIGUSR1);
  start(LOOP, &second, SIGUSR1);
  must(raise(SIGUSR1));
  must(uv_signal_stop(&first));
  say_action();
  turn();
  must(uv_signal_stop(&second));
  say_action();
}

SAME(signal_oneshot, "一次性的句柄收到信号", "恢复默认，USR1，活动 0") {
  start_oneshot();
  must(raise(SIGUSR1));
  say_action();
  run_loop();
  say("活动 %d", uv_is_active((uv_handle_t*)&first));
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

SAME(signal_invalid, "等 0、SIGKILL、1000", "EINVAL，EINVAL，EINVAL") {
  const int bad[] = {0, SIGKILL, 1000};
  must(uv_signal_init(LOOP, &first));
  for (int i = 0; i < 3; i++)
    say("%s", code(uv_signal_start(&first, say_signal, bad[i])));
}

SAME(signal_two_loops, "两个循环等同一个信号", "USR1，另一个循环 USR1") {
  uv_loop_t other;
  must(uv_loop_init(&other));
  start(LOOP, &first, SIGUSR1);
  start(&other, &second, SIGUSR1);
  second.data = "另一个循环 ";
  must(raise(SIGUSR1));
  turn();
  uv_run(&other, UV_RUN_NOWAIT);
}

static void adopt_then_raise(void) {
  first.data = "子进程 ";
  must(uv_loop_fork(LOOP));
  must(raise(SIGUSR1));
  turn();
}

SAME(signal_fork, "父子进程各收到一次信号", "子进程 USR1，USR1") {
  start(LOOP, &first, SIGUSR1);
  must(raise(SIGUSR1));
  in_child(adopt_then_raise);
  turn();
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
