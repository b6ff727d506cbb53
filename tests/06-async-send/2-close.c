/* 第 6 阶段的承诺：句柄分两步关闭。 */
#include <stdlib.h>

#include <async_fixture.h>
#include <process.h>
#include <spies.h>

TEST(close_is_deferred, "关闭回调留到循环里调用；关闭之后，没处理的通知作废") {
  set_up(count_call);
  uv_async_send(&async);
  uv_close((uv_handle_t*)&async, count_close);
  assert_int_equal(closes, 0);
  finish(&loop);
  assert_int_equal(closes, 1);
  assert_int_equal(calls, 0);
}

static uv_async_t* trio[3];

static void free_handle(uv_handle_t* handle) {
  closes++;
  free(handle);
}

static void close_trio(uv_async_t* handle) {
  (void)handle;
  calls++;
  for (int i = 0; i < COUNT(trio); i++)
    uv_close((uv_handle_t*)trio[i], free_handle);
}

TEST(callback_closes_others,
     "回调可以关闭自己和别的句柄，关闭回调可以释放它们") {
  set_up(NULL);
  for (int i = 0; i < COUNT(trio); i++) {
    trio[i] = malloc(sizeof(uv_async_t));
    assert_ok(uv_async_init(&loop, trio[i], close_trio));
    uv_async_send(trio[i]);
  }
  assert_ok(uv_async_init(&loop, &async, count_and_close));
  uv_async_send(&async);
  finish(&loop);
  assert_int_equal(calls, 2);
  assert_int_equal(closes, 4);
}

static atomic_bool sender_resumed;

static void stall_sender(void) {
  uv_sem_post(&arrived);
  uv_sem_wait(&gate);
  sender_resumed = true;
}

static void open_gate(void) {
  uv_sem_post(&gate);
}

static void send_once(void* handle) {
  uv_async_send(handle);
}

TEST(close_waits_for_sender, "发送者还在半路上时，关闭会等它离开") {
  uv_thread_t sender;
  set_up(count_call);
  spy_write.before = stall_sender;
  assert_ok(uv_thread_create(&sender, send_once, &async));
  uv_sem_wait(&arrived);

  spy_sched_yield.before = open_gate; /* 只有关闭的一方肯等，发送者才走得了。 */
  uv_close((uv_handle_t*)&async, NULL);
  assert_true(sender_resumed);
  finish(&loop);
  assert_ok(uv_thread_join(&sender));
}

TEST(send_after_close, "向已经关闭的句柄发送会被忽略，循环关了也一样") {
  set_up(count_call);
  uv_close((uv_handle_t*)&async, NULL);
  assert_ok(uv_async_send(&async));
  finish(&loop);
  assert_ok(uv_async_send(&async));
  assert_int_equal(calls, 0);
  assert_int_equal(spy_write.calls, 0);
}

static void close_twice(void) {
  set_up(count_call);
  uv_close((uv_handle_t*)&async, NULL);
  uv_close((uv_handle_t*)&async, NULL);
}

TEST(double_close, "重复关闭句柄是用法错误，会被当场指出") {
  assert_aborts(close_twice, "不能关闭两次");
}
