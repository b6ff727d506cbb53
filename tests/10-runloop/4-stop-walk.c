/* 第 10 阶段的承诺：uv_stop、句柄的状态和 uv_walk。 */
#include <stdlib.h>

#include <process.h>
#include <request.h>
#include <timer_story.h>

static void ring_and_stop(uv_timer_t* timer) {
  ring(timer);
  uv_stop(&loop);
}

TEST_EACH(stop_in_timer, 0, 1, "uv_stop 让这一批做完再返回，之后还能接着运行") {
  set_up();
  assert_ok(uv_timer_start(&a, ring_and_stop, n, 0));
  assert_ok(uv_timer_start(&b, ring, n, 0));
  assert_ok(uv_timer_start(&c, ring, 50, 0));
  assert_true(uv_run(&loop, UV_RUN_DEFAULT));
  assert_string_equal(story, n == 0 ? "a@0 b@0" : "a@1 b@1");
  story[0] = '\0';
  assert_story("c@50");
}

TEST(stop_in_last_timer,
     "uv_stop 之后，uv_run 的返回值仍然如实说明循环是否存活") {
  set_up();
  assert_ok(uv_timer_start(&a, ring_and_stop, 0, 0));
  assert_false(uv_run(&loop, UV_RUN_DEFAULT));
  assert_string_equal(story, "a@0");
}

TEST(stop_before_run, "事先调用 uv_stop，下一次 uv_run 什么也不做") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 0, 0));
  uv_stop(&loop);
  assert_true(uv_run(&loop, UV_RUN_DEFAULT));
  assert_string_equal(story, "");
  assert_story("a@0");
}

static void record_and_stop(uv_work_t* req, int status) {
  record_callback(req, status);
  uv_stop(&loop);
}

TEST(stop_in_delivery, "在请求的回调里 uv_stop，同一批的请求照常交付") {
  static struct request first, second;
  set_pool_size(1);
  assert_ok(uv_loop_init(&loop));
  assert_ok(uv_async_init(&loop, &async, NULL));
  assert_ok(uv_queue_work(&loop, &first.req, record_work, record_and_stop));
  assert_ok(queue(&loop, &second));
  await_earlier_requests();
  assert_true(uv_run(&loop, UV_RUN_DEFAULT));
  assert_int_equal(second.callbacks, 1);
}

TEST(handle_state, "uv_is_active 和 uv_is_closing 跟着句柄的一生变化") {
  uv_handle_t* timer = (uv_handle_t*)&a;
  set_up();
  send_async(NULL);
  assert_true(uv_is_active((uv_handle_t*)&async));
  assert_false(uv_is_active(timer));
  assert_ok(uv_timer_start(&a, ring, 1, 0));
  assert_true(uv_is_active(timer));
  assert_story("a@1");
  assert_false(uv_is_active(timer) || uv_is_closing(timer));

  assert_ok(uv_timer_start(&a, ring, 1, 0));
  uv_close(timer, NULL);
  assert_true(!uv_is_active(timer) && uv_is_closing(timer));
  assert_story("a@1");
  assert_true(uv_is_closing(timer));
}

static void visit(uv_handle_t* handle, void* arg) {
  assert_ptr_equal(arg, &loop);
  note(handle->data);
}

static void visit_and_meddle(uv_handle_t* handle, void* arg) {
  visit(handle, arg);
  if (handle == (uv_handle_t*)&a) {
    uv_close((uv_handle_t*)&c, NULL);
    send_async(NULL);
  }
  if (!uv_is_closing(handle))
    uv_close(handle, NULL);
}

TEST(walk, "uv_walk 把已有的句柄各访问一次，正在关闭的也算，wq_async 不算") {
  set_up();
  uv_close((uv_handle_t*)&b, NULL);
  uv_walk(&loop, visit_and_meddle, &loop);
  assert_story("a@0 b@0 c@0");
  uv_walk(&loop, visit_and_meddle, &loop);
  assert_story("a@0 b@0 c@0 async@0");
  assert_ok(uv_loop_close(&loop));
}

static void walk_on_close(uv_handle_t* handle) {
  uv_walk(handle->loop, visit, &loop);
}

TEST(walk_in_close, "关闭回调里的 uv_walk 看不到自己，看得到还没轮到的句柄") {
  set_up();
  uv_close((uv_handle_t*)&a, NULL);
  uv_close((uv_handle_t*)&b, walk_on_close);
  assert_story("a@0 c@0");
}

static void scribble(uv_handle_t* handle) {
  memset(handle, 0xAB, sizeof(*handle));
}

static void close_and_run(uv_handle_t* handle, void* arg) {
  visit(handle, arg);
  uv_close(handle, scribble);
  if (handle == (uv_handle_t*)&a)
    uv_close((uv_handle_t*)&c, scribble);
  assert_false(uv_run(&loop, UV_RUN_DEFAULT));
}

TEST(walk_and_free, "uv_walk 的回调可以运行循环，释放眼前的和还没轮到的句柄") {
  set_up();
  uv_walk(&loop, close_and_run, &loop);
  assert_story("a@0 b@0");
  assert_ok(uv_loop_close(&loop));
}

static void walk_again_at_b(uv_handle_t* handle, void* arg) {
  if (handle == (uv_handle_t*)&b)
    uv_walk(&loop, visit, arg);
}

TEST(walk_in_walk, "uv_walk 的回调里再 uv_walk，看到的仍是全部句柄") {
  set_up();
  uv_walk(&loop, walk_again_at_b, &loop);
  assert_story("a@0 b@0 c@0");
}
