/* 第 12 阶段的承诺：三种钩子，以及一轮里的次序。 */
#include <sys/eventfd.h>

#include <request.h>
#include <timer_story.h>

static uv_idle_t idle = {.data = "idle"};
static uv_prepare_t prepare = {.data = "prepare"};
static uv_check_t checks[] = {{.data = "x"}, {.data = "y"}, {.data = "z"}};
static uv_check_t* const check = &checks[0];
static struct request request;

static void idle_once(uv_idle_t* handle) {
  note(handle->data);
  assert_ok(uv_idle_stop(handle));
}

static void prepare_once(uv_prepare_t* handle) {
  note(handle->data);
  assert_ok(uv_prepare_stop(handle));
}

static void note_check(uv_check_t* handle) {
  note(handle->data);
}

static void check_once(uv_check_t* handle) {
  note(handle->data);
  assert_ok(uv_check_stop(handle));
}

static void set_up_hooks(void) {
  set_up();
  assert_ok(uv_idle_init(&loop, &idle));
  assert_ok(uv_prepare_init(&loop, &prepare));
  for (int i = 0; i < COUNT(checks); i++)
    assert_ok(uv_check_init(&loop, &checks[i]));
}

static void start_all(void) {
  assert_ok(uv_timer_start(&a, ring, 0, 0));
  assert_ok(uv_check_start(check, check_once));
  assert_ok(uv_prepare_start(&prepare, prepare_once));
  assert_ok(uv_idle_start(&idle, idle_once));
}

static void poll_once(uv_poll_t* handle, int status, int events) {
  (void)status, (void)events;
  note("poll");
  assert_ok(uv_poll_stop(handle));
}

static void note_signal(uv_signal_t* handle, int signum) {
  (void)handle, (void)signum;
  note("signal");
}

static void note_closed(uv_handle_t* handle) {
  (void)handle;
  note("closed");
}

TEST(turn_order,
     "一轮的次序是 idle、prepare、描述符、信号、check、关闭、定时器") {
  uv_poll_t poll;
  uv_signal_t signal;
  set_up_hooks();
  start_all();
  uv_close((uv_handle_t*)&b, note_closed);
  assert_ok(uv_signal_init(&loop, &signal));
  assert_ok(uv_signal_start_oneshot(&signal, note_signal, SIGUSR1));
  assert_ok(raise(SIGUSR1));
  assert_ok(uv_poll_init(&loop, &poll, eventfd(1, 0)));
  assert_ok(uv_poll_start(&poll, UV_READABLE, poll_once));
  assert_false(uv_run(&loop, UV_RUN_ONCE));
  assert_string_equal(story,
                      "idle@0 prepare@0 poll@0 signal@0 x@0 closed@0 a@0");
}

static void start_all_after_work(uv_work_t* req, int status) {
  (void)req, (void)status;
  start_all();
}

TEST(immediate_before_timeout,
     "在请求的回调里启动，check 先于 0 毫秒的定时器") {
  set_up_hooks();
  assert_ok(
      uv_queue_work(&loop, &request.req, record_work, start_all_after_work));
  assert_story("x@0 a@0 idle@0 prepare@0");
}

TEST(hook_order, "同一种钩子后启动的先回调；重复启动不改次序，也不换回调") {
  set_up_hooks();
  for (int i = 0; i < COUNT(checks); i++)
    assert_ok(uv_check_start(&checks[i], note_check));
  assert_ok(uv_check_start(check, check_once));
  uv_run(&loop, UV_RUN_NOWAIT);
  uv_run(&loop, UV_RUN_NOWAIT);
  assert_string_equal(story, "z@0 y@0 x@0 z@0 y@0 x@0");
}

static void swap_neighbours(uv_check_t* handle) {
  check_once(handle);
  uv_close((uv_handle_t*)&checks[1], NULL);
  assert_ok(uv_check_start(&checks[2], check_once));
}

TEST(hook_changes_in_batch, "回调里关闭的钩子不再回调，启动的留到下一轮") {
  set_up_hooks();
  assert_ok(uv_check_start(&checks[1], note_check));
  assert_ok(uv_check_start(check, swap_neighbours));
  assert_true(uv_run(&loop, UV_RUN_NOWAIT));
  assert_string_equal(story, "x@0");
  assert_false(uv_run(&loop, UV_RUN_NOWAIT));
  assert_string_equal(story, "x@0 z@0");
}

TEST(hook_refusals, "没有回调的钩子不能启动；停下可以重复") {
  set_up_hooks();
  assert_int_equal(uv_idle_start(&idle, NULL), UV_EINVAL);
  assert_int_equal(uv_prepare_start(&prepare, NULL), UV_EINVAL);
  assert_int_equal(uv_check_start(check, NULL), UV_EINVAL);
  assert_ok(uv_idle_stop(&idle) || uv_idle_stop(&idle));
  assert_story("");
}

TEST(hook_closed, "已经关闭的钩子不能启动") {
  set_up_hooks();
  uv_close((uv_handle_t*)check, NULL);
  assert_int_equal(uv_check_start(check, note_check), UV_EINVAL);
  assert_story("");
}

TEST(only_idle_prevents_sleep,
     "有 idle 的一轮不睡，只有 prepare 和 check 照样睡") {
  set_up_hooks();
  start_all();
  assert_ok(uv_timer_start(&a, ring, 50, 0));
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_ok(uv_prepare_start(&prepare, prepare_once));
  assert_ok(uv_check_start(check, check_once));
  assert_story("idle@0 prepare@0 x@0 prepare@0 x@50 a@50");
}

static void stop_loop(uv_prepare_t* handle) {
  uv_stop(handle->loop);
}

static void start_timer(uv_prepare_t* handle) {
  prepare_once(handle);
  assert_ok(uv_timer_start(&b, ring, 10, 0));
}

TEST(prepare_sets_timeout, "睡多久在 prepare 之后才决定") {
  set_up_hooks();
  assert_ok(uv_timer_start(&a, ring, 50, 0));
  assert_ok(uv_prepare_start(&prepare, start_timer));
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_ok(uv_prepare_start(&prepare, stop_loop));
  assert_true(uv_run(&loop, UV_RUN_DEFAULT));
  assert_string_equal(story, "prepare@0 b@10");
}

static void check_slowly(uv_check_t* handle) {
  check_once(handle);
  advance_clock(60);
}

TEST(timers_see_fresh_time,
     "check 花掉的时间也算数，其间到期的定时器这一轮就回调") {
  set_up_hooks();
  assert_ok(uv_timer_start(&a, ring, 50, 0));
  assert_ok(uv_check_start(check, check_slowly));
  assert_false(uv_run(&loop, UV_RUN_NOWAIT));
  assert_string_equal(story, "x@0 a@60");
}

TEST(backend_timeout, "uv_backend_timeout 说出循环现在可以睡多久") {
  set_up_hooks();
  assert_ok(uv_timer_start(&b, ring, 0, 0));
  assert_false(uv_run(&loop, UV_RUN_NOWAIT));
  assert_int_equal(uv_backend_timeout(&loop), 0);
  assert_ok(uv_check_start(check, note_check));
  assert_int_equal(uv_backend_timeout(&loop), -1);
  assert_ok(uv_timer_start(&a, ring, 50, 0));
  assert_int_equal(uv_backend_timeout(&loop), 50);
  assert_ok(uv_idle_start(&idle, idle_once));
  uv_unref((uv_handle_t*)&idle);
  assert_int_equal(uv_backend_timeout(&loop), 0);
  assert_ok(uv_idle_stop(&idle));
  uv_close((uv_handle_t*)&b, NULL);
  assert_int_equal(uv_backend_timeout(&loop), 0);
}

TEST(backend_timeout_is_current,
     "循环还没运行过，或者刚启动了 poll 句柄，可以睡多久也是准的") {
  uv_poll_t poll;
  set_up();
  assert_ok(uv_timer_start(&a, ring, 50, 0));
  assert_int_equal(uv_backend_timeout(&loop), 50);
  assert_true(uv_run(&loop, UV_RUN_NOWAIT));
  assert_ok(uv_poll_init(&loop, &poll, eventfd(0, 0)));
  assert_ok(uv_poll_start(&poll, UV_READABLE, poll_once));
  assert_int_equal(uv_backend_timeout(&loop), 50);
}
