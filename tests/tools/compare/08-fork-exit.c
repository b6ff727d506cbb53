#include <kit.h>

static const char topic[] = "fork 与退出";

static uv_work_t req;

static void work_once(void) {
  must(uv_queue_work(LOOP, &req, do_nothing, NULL));
  run_loop();
}

static void work_in_child(void) {
  must(uv_loop_fork(LOOP));
  work_once();
  say("子进程有 %d 个线程", count_threads());
}

SAME(fork_idle, "空闲时 fork，父子都接着提交",
     "子进程有 4 个线程，父进程照常") {
  work_once();
  in_child(work_in_child);
  work_once();
  say("父进程照常");
}

static void run_inherited_loop(void) {
  must(uv_loop_fork(LOOP));
  run_loop();
  say("子进程返回");
}

DIFFERENT(fork_busy, "有请求在途时 fork，父子都运行循环",
          "子进程返回，回调得到 0", "卡住") {
  hold_workers(4);
  must(uv_queue_work(LOOP, &req, do_nothing, say_status));
  in_child(run_inherited_loop);
  release_workers();
  run_loop();
}

static void submit_and_run(void) {
  uv_work_t own;
  must(uv_loop_fork(LOOP));
  must(uv_queue_work(LOOP, &own, do_nothing, NULL));
  run_loop();
  say("子进程返回");
}

DIFFERENT(fork_undelivered, "请求做完、还没交付时 fork",
          "子进程返回，回调得到 0", "回调得到 0，子进程返回，回调得到 0|卡住") {
  must(uv_queue_work(LOOP, &req, do_nothing, say_status));
  settle();
  in_child(submit_and_run);
  run_loop();
}

static _Noreturn void leave(void) {
  exit(0);
}

/* libuv 会去等那些没跟过来的线程，后果要看 libc。 */
DIFFERENT(exit_in_child, "子进程调用 exit", "子进程已结束",
          "卡住|子进程(崩溃|中止).*") {
  set_pool_size("8");
  work_once();
  in_child(leave);
  say("子进程已结束");
}

static void leave_from_work(uv_work_t* request) {
  (void)request;
  say("调用 exit");
  leave();
}

DIFFERENT(exit_in_work, "在 work_cb 里退出", "调用 exit", "调用 exit，中止") {
  must(uv_queue_work(LOOP, &req, leave_from_work, say_status));
  run_loop();
}

DIFFERENT(exit_while_blocked, "有工作线程阻塞着，主线程退出", "调用 exit",
          "调用 exit，卡住") {
  hold_workers(1);
  say("调用 exit");
  leave();
}

static void release_during_shutdown(void* unused) {
  (void)unused;
  settle();
  release_workers();
}

SAME(shutdown_drains, "还有请求排队时关闭库，再关一次", "回调得到 0") {
  uv_thread_t helper;

  hold_workers(4);
  must(uv_queue_work(LOOP, &req, do_nothing, say_status));
  must(uv_thread_create(&helper, release_during_shutdown, NULL));
  uv_library_shutdown();
  uv_library_shutdown();
  must(uv_thread_join(&helper));
  run_loop();
}

DIFFERENT(submit_after_shutdown, "关闭库之后再提交", "EINVAL", "中止") {
  work_once();
  uv_library_shutdown();
  say("%s", code(uv_queue_work(LOOP, &req, do_nothing, say_status)));
}
