/* 第 12 阶段的承诺：信号句柄。 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include <process.h>
#include <request.h>
#include <runner.h>
#include <spies.h>

struct listener {
  uv_signal_t handle;
  int calls, signum;
  int order; /* 最近一次回调，是这个线程的第几次 */
};

static uv_loop_t loop;
static struct listener s, t;
static uv_sem_t arrived;

static void record(uv_signal_t* handle, int signum) {
  static _Thread_local int next_order;
  struct listener* listener = (struct listener*)handle;
  listener->calls++;
  listener->signum = signum;
  listener->order = next_order++;
}

static void set_up(void) {
  assert_ok(uv_loop_init(&loop));
  assert_ok(uv_sem_init(&arrived, 0));
  assert_ok(uv_signal_init(&loop, &s.handle));
  assert_ok(uv_signal_init(&loop, &t.handle));
}

static void turn(void) {
  uv_run(&loop, UV_RUN_NOWAIT);
}

static bool is_default(int signum) {
  struct sigaction action;
  assert_ok(sigaction(signum, NULL, &action));
  return action.sa_handler == SIG_DFL;
}

TEST(signal_counts,
     "回调不在处理函数里执行；收到几次就回调几次，先到的信号先回调") {
  set_up();
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  assert_ok(uv_signal_start(&t.handle, record, SIGUSR2));
  errno = EDOM;
  assert_ok(raise(SIGUSR2) || raise(SIGUSR1) || raise(SIGUSR1));
  assert_true(errno == EDOM && s.calls + t.calls == 0);
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_true(s.calls == 2 && s.signum == SIGUSR1);
  assert_true(t.calls == 1 && t.signum == SIGUSR2 && t.order == 0);
}

TEST(signal_last_one_resets,
     "等同一个信号的句柄都有回调；最后一个停下才恢复默认") {
  set_up();
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  assert_ok(uv_signal_start(&t.handle, record, SIGUSR1));
  assert_ok(raise(SIGUSR1));
  turn();
  assert_ok(raise(SIGUSR1));
  assert_ok(uv_signal_stop(&s.handle));
  assert_false(is_default(SIGUSR1));
  turn();
  assert_true(s.calls == 1 && t.calls == 2);
  assert_ok(uv_signal_stop(&t.handle));
  assert_true(is_default(SIGUSR1));
}

static void close_both(uv_signal_t* handle, int signum) {
  record(handle, signum);
  uv_close((uv_handle_t*)&s, NULL);
  uv_close((uv_handle_t*)&t, NULL);
}

TEST(signal_close_in_batch, "回调里关闭的句柄，欠着的回调一笔勾销") {
  int before = count_descriptors();
  set_up();
  assert_ok(uv_signal_start(&s.handle, close_both, SIGUSR1));
  assert_ok(uv_signal_start(&t.handle, close_both, SIGUSR1));
  assert_ok(raise(SIGUSR1) || raise(SIGUSR1));
  finish(&loop);
  assert_int_equal(s.calls + t.calls, 1);
  assert_int_equal(count_descriptors(), before);
}

static void raise_again(uv_signal_t* handle, int signum) {
  record(handle, signum);
  assert_ok(raise(signum));
}

TEST(signal_inside_callback, "回调里来的信号留到下一轮，循环不会被它缠住") {
  set_up();
  assert_ok(uv_signal_start(&s.handle, raise_again, SIGUSR1));
  assert_ok(raise(SIGUSR1));
  for (int turns = 1; turns <= 3; turns++) {
    turn();
    assert_int_equal(s.calls, turns);
  }
}

TEST(signal_oneshot, "一次性的句柄：信号一到就恢复默认，回调之后停下") {
  set_up();
  assert_ok(uv_signal_start_oneshot(&s.handle, record, SIGUSR1));
  assert_ok(raise(SIGUSR1));
  assert_true(is_default(SIGUSR1));
  assert_false(uv_run(&loop, UV_RUN_DEFAULT));
  assert_int_equal(s.calls, 1);
}

TEST(signal_oneshot_reused,
     "一次性的句柄可以改成长期的，和别的一次性句柄互不妨碍") {
  set_up();
  assert_ok(uv_signal_start_oneshot(&s.handle, record, SIGUSR1));
  assert_ok(uv_signal_stop(&s.handle));
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  assert_ok(uv_signal_start_oneshot(&t.handle, record, SIGUSR1));
  assert_ok(raise(SIGUSR1) || raise(SIGUSR1));
  turn();
  assert_true(s.calls == 2 && t.calls == 1 && !is_default(SIGUSR1));
}

TEST(signal_restart, "改等别的信号就放开原来的；还等同一个，收到的就不会丢") {
  set_up();
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  assert_ok(uv_signal_start(&s.handle, NULL, SIGUSR2));
  assert_true(is_default(SIGUSR1) && s.handle.signum == SIGUSR2);
  assert_ok(raise(SIGUSR2));
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR2));
  turn();
  assert_int_equal(s.calls, 1);
}

static void restart(uv_signal_t* handle, int signum) {
  record(handle, signum);
  assert_ok(uv_signal_stop(handle));
  assert_ok(uv_signal_start(handle, restart, signum));
}

TEST(signal_survives_restart,
     "停下又启动，不管在回调之前还是之中，收到的信号都不丢") {
  set_up();
  assert_ok(uv_signal_start(&s.handle, restart, SIGUSR1));
  assert_ok(raise(SIGUSR1) || raise(SIGUSR1));
  assert_ok(uv_signal_stop(&s.handle));
  assert_ok(uv_signal_start(&s.handle, restart, SIGUSR1));
  assert_ok(raise(SIGUSR1));
  turn();
  assert_int_equal(s.calls, 3);
}

TEST(signal_due_by_number, "轮到回调时在等哪个信号，就只得到哪个；其余的作废") {
  set_up();
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  assert_ok(raise(SIGUSR1));
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR2));
  assert_ok(raise(SIGUSR2) || raise(SIGUSR2));
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  turn();
  assert_true(s.calls == 1 && s.signum == SIGUSR1);
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR2));
  assert_ok(raise(SIGUSR2));
  turn();
  assert_int_equal(s.calls, 2);
}

static void rearm(uv_signal_t* handle, int signum) {
  record(handle, signum);
  assert_ok(uv_signal_stop(handle));
  assert_ok(uv_signal_start_oneshot(handle, rearm, signum));
}

TEST(signal_oneshot_rearmed, "一次性的句柄在回调里停下又启动，就再等一次") {
  set_up();
  assert_ok(uv_signal_start_oneshot(&s.handle, rearm, SIGUSR1));
  for (int calls = 1; calls <= 3; calls++) {
    assert_ok(raise(SIGUSR1));
    turn();
    assert_true(s.calls == calls && !is_default(SIGUSR1));
  }
}

TEST(signal_second_oneshot,
     "前一个一次性的句柄还没回调，后启动的照样等得到信号") {
  set_up();
  assert_ok(uv_signal_start_oneshot(&s.handle, record, SIGUSR1));
  assert_ok(raise(SIGUSR1));
  assert_ok(uv_signal_start_oneshot(&t.handle, record, SIGUSR1));
  assert_ok(raise(SIGUSR1));
  assert_false(uv_run(&loop, UV_RUN_DEFAULT));
  assert_true(s.calls == 1 && t.calls == 1);
}

TEST(signal_flood, "一轮里来五千个信号，一个也不丢") {
  set_up();
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  for (int i = 0; i < 5000; i++)
    assert_ok(raise(SIGUSR1));
  turn();
  assert_int_equal(s.calls, 5000);
}

TEST(signal_refusals, "不存在或不能捕获的信号是 UV_EINVAL，句柄保持停着") {
  const int bad[] = {0, -1, NSIG, SIGKILL, SIGSTOP};
  set_up();
  for (int i = 0; i < COUNT(bad); i++)
    assert_int_equal(uv_signal_start(&s.handle, record, bad[i]), UV_EINVAL);
  assert_true(s.handle.signum == 0 && !uv_loop_alive(&loop));
}

TEST(signal_closed, "已经关闭的信号句柄不能启动") {
  set_up();
  uv_close((uv_handle_t*)&s, NULL);
  assert_int_equal(uv_signal_start(&s.handle, record, SIGUSR1), UV_EINVAL);
}

TEST(signal_keeps_mask, "线程原来屏蔽着哪些信号，事后还是哪些") {
  sigset_t mask;
  assert_ok(sigemptyset(&mask) || sigaddset(&mask, SIGUSR2));
  assert_ok(pthread_sigmask(SIG_SETMASK, &mask, NULL));
  set_up();
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  assert_ok(pthread_sigmask(SIG_SETMASK, NULL, &mask));
  assert_true(sigismember(&mask, SIGUSR2) && !sigismember(&mask, SIGUSR1));
}

static void count_handle(uv_handle_t* handle, void* count) {
  assert_int_equal(handle->type, UV_SIGNAL);
  ++*(int*)count;
}

TEST(signal_async_is_hidden, "uv_walk 看不见内部的 signal_async") {
  int count = 0;
  set_up();
  uv_walk(&loop, count_handle, &count);
  assert_int_equal(count, 2);
}

/* ---- 并发 ---- */

/* 在一个新的循环上等一次 SIGUSR1，再把它们都释放。 */
static void listen_on_own_loop(void* unused) {
  uv_loop_t* own = malloc(sizeof(*own));
  struct listener* listener = calloc(1, sizeof(*listener));
  (void)unused;
  assert_ok(uv_loop_init(own));
  assert_ok(uv_signal_init(own, &listener->handle));
  assert_ok(uv_signal_start_oneshot(&listener->handle, record, SIGUSR1));
  uv_sem_post(&arrived);
  assert_false(uv_run(own, UV_RUN_DEFAULT));
  assert_int_equal(listener->calls, 1);
  uv_close((uv_handle_t*)listener, NULL);
  finish(own);
  free(listener);
  free(own);
}

TEST(signal_every_loop, "一个信号唤醒每个等着它的循环，循环随后就可以释放") {
  uv_thread_t threads[3];
  set_up();
  for (int i = 0; i < COUNT(threads); i++) {
    assert_ok(uv_thread_create(&threads[i], listen_on_own_loop, NULL));
    uv_sem_wait(&arrived);
  }
  assert_ok(raise(SIGUSR1));
  for (int i = 0; i < COUNT(threads); i++)
    assert_ok(uv_thread_join(&threads[i]));
}

static void raise_before_write(void) {
  if (spy_write.calls == 0)
    assert_ok(raise(SIGUSR2));
}

TEST(signal_interrupts_handler, "处理函数执行到一半又来了信号，两个都不丢") {
  set_up();
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  assert_ok(uv_signal_start(&t.handle, record, SIGUSR2));
  spy_write.before = raise_before_write;
  assert_ok(raise(SIGUSR1));
  while (t.calls == 0)
    uv_run(&loop, UV_RUN_ONCE);
  assert_true(s.calls == 1 && t.calls == 1);
}

/* ---- fork ---- */

static void hear_only_own_signals(void) {
  assert_ok(uv_loop_fork(&loop));
  turn();
  assert_int_equal(s.calls + t.calls, 0);
  assert_ok(raise(SIGUSR1) || raise(SIGUSR2));
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_true(s.calls == 1 && t.calls == 1);
}

/* 父进程收到两个信号，还没回调就 fork。 */
static void fork_with_caught_signals(void) {
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  assert_ok(raise(SIGUSR1) || raise(SIGUSR2));
  assert_ok(uv_signal_stop(&s.handle)); /* 已经记成欠账的，也只属于父进程。 */
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  assert_ok(in_child(hear_only_own_signals));
  turn();
  assert_true(s.calls == 1 && t.calls == 1);
}

TEST(signal_after_fork, "子进程接着收信号；父子各自收到的，不会算到对方头上") {
  set_up();
  assert_ok(uv_signal_start(&t.handle, record, SIGUSR2));
  fork_with_caught_signals();
}

TEST(signal_oneshot_after_fork,
     "父进程用掉的一次性句柄，在子进程里还能用一次") {
  set_up();
  assert_ok(uv_signal_start_oneshot(&t.handle, record, SIGUSR2));
  fork_with_caught_signals();
}

static void raise_usr1(void) {
  assert_ok(raise(SIGUSR1));
}

static void adopt_amid_signals(void) {
  raise_usr1();
  spy_eventfd.before = spy_pipe2.before = raise_usr1; /* 这时没有唤醒描述符。 */
  assert_ok(uv_loop_fork(&loop));
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_int_equal(s.calls, 2);
}

TEST(signal_during_fork, "uv_loop_fork 之前和之中来的信号，子进程也收得到") {
  set_up();
  assert_ok(uv_signal_start(&s.handle, record, SIGUSR1));
  assert_ok(in_child(adopt_amid_signals));
  turn();
  assert_int_equal(s.calls, 0);
}
