#include <expect.h>
#include <runner.h>
#include <spies.h>
#include <uv/runloop.h>

static uvx_runloop_t runloop;
static uvx_message_t message;

static void ignore(uvx_message_t* unused) {
  (void)unused;
}

TEST(refused_untouched, "被拒绝的消息没有任何改动") {
  assert_ok(uvx_runloop_start(&runloop));
  uvx_runloop_stop(&runloop);
  assert_int_equal(uvx_post(&runloop, &message, ignore), UV_ESHUTDOWN);
  expect(message.cb == NULL && message.next == NULL, "它被改过了。");
}

static void expect_locked(void) {
  expect(pthread_mutex_trylock(&runloop.mutex) != 0,
         "放开了锁才发送，这时循环可能已经被释放。");
}

TEST(ring_while_locked, "投递者用完 doorbell 之前，循环停不下来") {
  assert_ok(uvx_runloop_start(&runloop));
  spy_write.before = expect_locked;
  assert_ok(uvx_post(&runloop, &message, ignore));
}
