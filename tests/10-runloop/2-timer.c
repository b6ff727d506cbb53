/* 第 10 阶段的承诺：时钟和定时器。 */
#include <limits.h>
#include <stdlib.h>

#include <process.h>
#include <timer_story.h>

static void note_async(uv_async_t* handle) {
  note(handle->data);
}

static void note_close(uv_handle_t* handle) {
  (void)handle;
  note("closed");
}

TEST(hrtime, "uv_hrtime 以纳秒计，uv_now 是同一个时钟的毫秒数") {
  uint64_t before = uv_hrtime();
  assert_ok(uv_loop_init(&loop));
  assert_true(before / 1000000 <= uv_now(&loop));
  assert_true(uv_now(&loop) <= uv_hrtime() / 1000000);
  use_fake_clock(1234);
  assert_int_equal(uv_hrtime(), 1234000000);
}

TEST(now_is_cached, "uv_now 对表时才变，定时器从它算起") {
  set_up();
  advance_clock(30);
  assert_int_equal(uv_now(&loop), EPOCH);
  assert_ok(uv_timer_start(&a, ring, 50, 0));
  uv_update_time(&loop);
  assert_int_equal(uv_timer_get_due_in(&a), 20);
  assert_ok(uv_timer_start(&b, ring, 50, 0));
  assert_story("a@50 b@80");
  assert_int_equal(uv_timer_get_due_in(&a), 0);
}

TEST(timer_order, "先到期的先回调，同时到期的按启动次序；不用线程池") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 20, 0));
  assert_ok(uv_timer_start(&b, ring, 20, 0));
  assert_ok(uv_timer_start(&c, ring, 10, 0));
  assert_ok(uv_timer_start(&a, ring, 20, 0));
  assert_story("c@10 b@20 a@20");
  assert_int_equal(a.type, UV_TIMER);
  assert_int_equal(count_workers(), 0);
}

TEST(timer_bad_calls, "没有回调、没启动过、已经关闭，都是 UV_EINVAL") {
  set_up();
  assert_int_equal(uv_timer_again(&a), UV_EINVAL);
  assert_ok(uv_timer_stop(&a));
  assert_ok(uv_timer_start(&a, ring, 10, 0));
  assert_int_equal(uv_timer_start(&a, NULL, 99, 0), UV_EINVAL);
  uv_close((uv_handle_t*)&b, NULL);
  assert_int_equal(uv_timer_start(&b, ring, 5, 0), UV_EINVAL);
  assert_story("a@10");
}

static void ring_and_slow_down(uv_timer_t* timer) {
  ring(timer);
  uv_timer_set_repeat(timer, uv_timer_get_repeat(timer) == 10 ? 100 : 0);
}

TEST(timer_repeat, "重复的定时器在回调之前已经排好下一次，改间隔要晚一次生效") {
  set_up();
  assert_ok(uv_timer_start(&a, ring_and_slow_down, 5, 10));
  assert_story("a@5 a@15 a@115");
}

TEST(timer_no_catch_up, "重复的定时器迟到了，错过的次数不补") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 10, 10));
  advance_clock(95);
  uv_update_time(&loop);
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_string_equal(story, "a@95 a@105");
}

TEST(timer_again, "uv_timer_again 让重复的定时器重新计时，不动不重复的") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 10, 30));
  assert_ok(uv_timer_start(&b, ring, 10, 0));
  assert_ok(uv_timer_again(&a));
  assert_ok(uv_timer_again(&b));
  uv_timer_set_repeat(&a, 0);
  assert_story("b@10 a@30");
}

TEST(timer_far_away, "很远的期限不会溢出，也不会提前到期") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, UINT64_MAX, 0));
  assert_int_equal(uv_timer_get_due_in(&a), UINT64_MAX - EPOCH);
  uv_unref((uv_handle_t*)&a);
  assert_ok(uv_timer_start(&b, ring, 3ULL * INT_MAX, 0));
  assert_true(uv_is_active((uv_handle_t*)&b));
  assert_false(uv_run(&loop, UV_RUN_ONCE));
  assert_string_equal(story, "b@6442450941");
}

static void stop_b_and_delay_c(uv_timer_t* timer) {
  ring(timer);
  assert_ok(uv_timer_stop(&b));
  assert_ok(uv_timer_start(&c, ring, 5, 0));
}

TEST(timer_stop_in_batch, "回调能停下或推迟同一批到期的定时器") {
  set_up();
  assert_ok(uv_timer_start(&a, stop_b_and_delay_c, 10, 0));
  assert_ok(uv_timer_start(&b, ring, 10, 10));
  assert_ok(uv_timer_start(&c, ring, 10, 0));
  assert_story("a@10 c@15");
}

static void free_handle(uv_handle_t* handle) {
  note_close(handle);
  free(handle);
}

static void close_self_and_b(uv_timer_t* timer) {
  uv_close((uv_handle_t*)timer, free_handle);
  uv_close((uv_handle_t*)&b, note_close);
}

TEST(timer_close_in_batch, "回调能关闭自己和同一批的定时器，它们不再回调") {
  uv_timer_t* timer = malloc(sizeof(*timer));
  set_up();
  assert_ok(uv_timer_init(&loop, timer));
  assert_ok(uv_timer_start(timer, close_self_and_b, 10, 1));
  assert_ok(uv_timer_start(&b, ring, 10, 0));
  assert_ok(uv_timer_start(&c, ring, 50, 0));
  assert_story("closed@10 closed@10 c@50");
}

static void restart_twice(uv_timer_t* timer) {
  static int calls;
  ring(timer);
  if (++calls <= 2)
    assert_ok(uv_timer_start(timer, restart_twice, 0, 0));
}

TEST(timer_zero_restart, "回调里启动的零延时定时器留到下一轮，饿不死别的回调") {
  set_up();
  send_async(note_async);
  assert_ok(uv_timer_start(&a, restart_twice, 0, 0));
  assert_story("a@0 async@0 a@0 a@0");
}

TEST_EACH(phase_order, UV_RUN_DEFAULT, UV_RUN_NOWAIT,
          "一轮的次序是 async、关闭、定时器；UV_RUN_DEFAULT 先多跑一遍定时器") {
  set_up();
  send_async(note_async);
  uv_close((uv_handle_t*)&b, note_close);
  assert_ok(uv_timer_start(&a, ring, 0, 0));
  assert_false(uv_run(&loop, n));
  assert_string_equal(story, n == UV_RUN_DEFAULT ? "a@0 async@0 closed@0"
                                                 : "async@0 closed@0 a@0");
}

TEST(timer_modes, "UV_RUN_NOWAIT 不等定时器，UV_RUN_ONCE 一觉睡到最早的那个") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 200, 0));
  assert_ok(uv_timer_start(&b, ring, 300, 0));
  assert_true(uv_run(&loop, UV_RUN_NOWAIT));
  assert_int_equal(uv_now(&loop), EPOCH);
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_string_equal(story, "a@200");
  assert_true(spy_epoll_wait.calls <= 2);
}

TEST(timer_unref, "不被引用的定时器照常到期，但循环不等它") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 10, 10));
  uv_unref((uv_handle_t*)&a);
  assert_ok(uv_timer_start(&b, ring, 25, 0));
  assert_story("a@10 a@20 b@25");
  assert_int_equal(uv_loop_close(&loop), UV_EBUSY);
}

static void ring_slowly(uv_timer_t* timer) {
  ring(timer);
  advance_clock(60);
}

TEST(timer_after_slow_callback, "回调花掉的时间，从接下来的睡眠里扣除") {
  set_up();
  assert_ok(uv_timer_start(&a, ring_slowly, 10, 0));
  assert_ok(uv_timer_start(&b, ring, 100, 0));
  assert_story("a@10 b@100");
}

static void wake_after_7ms(void) {
  if (spy_epoll_wait.calls > 0)
    return;
  advance_clock(7);
  assert_ok(uv_async_send(&async));
}

TEST(timer_wake_early, "中途被唤醒，回调看到的是醒来的时刻，定时器照旧") {
  set_up();
  assert_ok(uv_async_init(&loop, &async, note_async));
  uv_unref((uv_handle_t*)&async);
  assert_ok(uv_timer_start(&a, ring, 20, 0));
  spy_epoll_wait.before = wake_after_7ms;
  assert_story("async@7 a@20");
}

static void interrupt_three_times(void) {
  if (spy_epoll_wait.calls < 3)
    advance_clock(21);
  else
    fail_after(&spy_epoll_wait, 0, 0);
}

TEST(timer_signals, "UV_RUN_ONCE 被信号打断，仍然不早不晚地等到期限") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 200, 0));
  fail_after(&spy_epoll_wait, 0, EINTR);
  spy_epoll_wait.before = interrupt_three_times;
  assert_false(uv_run(&loop, UV_RUN_ONCE));
  assert_string_equal(story, "a@200");
}

static void adopt_and_ring(void) {
  assert_ok(uv_loop_fork(&loop));
  assert_ok(uv_timer_start(&c, ring, 15, 0));
  assert_story("a@10 c@15 b@20");
}

TEST(timer_after_fork, "fork 之前启动的定时器，在父子进程里各自照常到期") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 10, 0));
  assert_ok(uv_timer_start(&b, ring, 20, 0));
  assert_ok(in_child(adopt_and_ring));
  assert_story("a@10 b@20");
}
