/* 第 6 阶段的承诺：async 句柄能从任何线程唤醒循环。 */
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include <async_fixture.h>
#include <expect.h>
#include <loop.h>
#include <process.h>
#include <spies.h>

static void announce(void) {
  uv_sem_post(&arrived);
}

static void send_when_announced(void* handle) {
  uv_sem_wait(&arrived);
  assert_ok(uv_async_send(handle));
}

TEST(send_wakes_loop, "别的线程发送，能唤醒等待中的循环") {
  uv_thread_t sender;
  set_up(count_and_close);
  spy_epoll_wait.before = announce;
  assert_ok(uv_thread_create(&sender, send_when_announced, &async));
  finish(&loop);
  assert_ok(uv_thread_join(&sender));
  assert_int_equal(calls, 1);
}

TEST(init_over_garbage, "循环和句柄的内存不必事先清零") {
  memset(&loop, 0xff, sizeof(loop));
  memset(&async, 0xff, sizeof(async));
  set_up(count_and_close);
  assert_true(uv_run(&loop, UV_RUN_NOWAIT));
  assert_ok(uv_async_send(&async));
  assert_false(uv_run(&loop, UV_RUN_NOWAIT));
  assert_int_equal(calls, 1);
  finish(&loop);
}

TEST(sends_coalesce, "一千次发送合并成一次回调，最多写一次描述符") {
  set_up(count_call);
  for (int round = 1; round <= 2; round++) {
    for (int i = 0; i < 1000; i++)
      assert_ok(uv_async_send(&async));
    assert_int_equal(calls, round - 1);
    uv_run(&loop, UV_RUN_NOWAIT);
    uv_run(&loop, UV_RUN_NOWAIT);
    assert_int_equal(calls, round);
    assert_true(spy_write.calls <= round);
  }
}

TEST(wakeup_is_consumed, "通知处理完之后，没有新的发送，循环就不会再被唤醒") {
  set_up(count_call);
  assert_ok(uv_async_send(&async));
  uv_run(&loop, UV_RUN_NOWAIT);

  struct pollfd wakeup = {.fd = loop.wakeup.read_fd, .events = POLLIN};
  expect(poll(&wakeup, 1, 0) == 0,
         "唤醒描述符仍然可读：没有人发送，循环也会一次次醒来。");
}

static void send_again(uv_async_t* handle) {
  if (++calls < 3)
    uv_async_send(handle);
  else
    uv_close((uv_handle_t*)handle, NULL);
}

TEST(send_inside_callback, "回调里的发送会带来下一次回调") {
  set_up(send_again);
  uv_async_send(&async);
  finish(&loop);
  assert_int_equal(calls, 3);
}

TEST(only_sent_handles,
     "句柄共用一个描述符，但只有收到通知的才回调；回调可以是 NULL") {
  uv_async_t sent, silent;
  set_up(count_call);
  int descriptors = count_descriptors();
  assert_ok(uv_async_init(&loop, &silent, NULL));
  assert_ok(uv_async_init(&loop, &sent, count_and_close));
  assert_int_equal(count_descriptors(), descriptors);

  uv_async_send(&silent);
  uv_async_send(&sent);
  uv_run(&loop, UV_RUN_ONCE);
  assert_int_equal(calls, 1);
  assert_int_equal(closes, 1);

  uv_async_send(&silent); /* 没有回调的句柄，也能一次次地唤醒循环。 */
  uv_run(&loop, UV_RUN_ONCE);
}

static uv_async_t* last_called;

static void remember_caller(uv_async_t* handle) {
  last_called = handle;
  calls++;
}

TEST(quiet_handles_stay,
     "这一次没收到通知的句柄，以后照常回调，先后顺序也不变") {
  uv_async_t second;
  set_up(remember_caller);
  assert_ok(uv_async_init(&loop, &second, remember_caller));
  uv_async_send(&async);
  uv_run(&loop, UV_RUN_NOWAIT);

  uv_async_send(&second);
  uv_async_send(&async);
  uv_run(&loop, UV_RUN_NOWAIT);
  expect(calls == 3, "应当一共回调 3 次，却是 %d 次。", calls);
  expect(last_called == &second, "后初始化的句柄先回调了。");
}

enum { LAST_VALUE = 200000 };
static atomic_int published;

static void publish_values(void* unused) {
  (void)unused;
  for (int value = 1; value <= LAST_VALUE; value++) {
    atomic_store_explicit(&published, value, memory_order_release);
    uv_async_send(&async);
  }
}

static void close_at_last_value(uv_async_t* handle) {
  if (atomic_load_explicit(&published, memory_order_acquire) == LAST_VALUE)
    uv_close((uv_handle_t*)handle, count_close);
}

TEST(last_send_is_seen, "连续不断地发送，最后写下的值也总有回调看得见") {
  uv_thread_t sender;
  set_up(close_at_last_value);
  assert_ok(uv_thread_create(&sender, publish_values, NULL));
  finish(&loop);
  assert_ok(uv_thread_join(&sender));
  assert_int_equal(closes, 1);
}

static int plain_value;

static void write_and_send(void* unused) {
  (void)unused;
  plain_value = 42;
  uv_async_send(&async);
  atomic_store_explicit(&published, 1, memory_order_relaxed);
}

static void read_plain_value(uv_async_t* handle) {
  assert_int_equal(plain_value, 42);
  count_and_close(handle);
}

/* 两个线程之间只有 uv_async_send 能建立先后关系，缺了它 TSan 就会报告数据竞争。 */
TEST(coalesced_send_publishes, "被合并掉的发送，它之前写的数据也对回调可见") {
  uv_thread_t sender;
  set_up(read_plain_value);
  uv_async_send(&async);
  assert_ok(uv_thread_create(&sender, write_and_send, NULL));
  while (atomic_load_explicit(&published, memory_order_relaxed) == 0)
    sched_yield();
  finish(&loop);
  assert_ok(uv_thread_join(&sender));
  assert_int_equal(calls, 1);
}

static void send_on_signal(int signal_number) {
  (void)signal_number;
  uv_async_send(&async);
}

TEST(send_in_signal_handler, "信号处理函数里也能发送") {
  const struct sigaction action = {.sa_handler = send_on_signal};
  set_up(count_and_close);
  assert_ok(sigaction(SIGUSR1, &action, NULL));
  assert_ok(raise(SIGUSR1));
  finish(&loop);
  assert_int_equal(calls, 1);
}

TEST(full_descriptor,
     "唤醒描述符写满了也不阻塞、不改 errno，而且一次就能读空") {
  uint64_t value;
  set_up(NULL);
  for (int i = 0; i < 10000; i++) /* 足以写满 64 KiB 的管道。 */
    uv__wakeup_send(&loop.wakeup);

  fail_after(&spy_write, 0, EAGAIN);
  errno = EDOM;
  uv__wakeup_send(&loop.wakeup);
  assert_int_equal(errno, EDOM);

  uv__wakeup_drain(&loop.wakeup);
  assert_int_equal(read(loop.wakeup.read_fd, &value, sizeof(value)), -1);
  assert_int_equal(errno, EAGAIN);
  uv__wakeup_drain(&loop.wakeup); /* 再读一次也不阻塞。 */
}

static void break_epoll(void) {
  set_up(count_call);
  fail_after(&spy_epoll_wait, 0, EBADF);
  uv_run(&loop, UV_RUN_ONCE);
}

static void break_write(void) {
  set_up(NULL);
  fail_after(&spy_write, 0, EBADF);
  uv__wakeup_send(&loop.wakeup);
}

static void break_read(void) {
  set_up(NULL);
  close(loop.wakeup.read_fd);
  uv__wakeup_drain(&loop.wakeup);
}

TEST(broken_descriptor, "循环的描述符坏了，就说出失败的调用再终止，不会空转") {
  assert_aborts(break_epoll, "epoll_wait");
  assert_aborts(break_write, "write");
  assert_aborts(break_read, "read");
}
