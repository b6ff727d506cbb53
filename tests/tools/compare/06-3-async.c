#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

#include <kit.h>

static const char topic[] = "async 句柄";

static uv_async_t async, other;
static int callbacks;

static void count(uv_async_t* handle) {
  (void)handle;
  callbacks++;
}

static void turn_and_report(void) {
  uv_run(LOOP, UV_RUN_NOWAIT);
  say("%d 次回调", callbacks);
}

SAME(coalesce, "发送一千次，循环转两轮", "1 次回调，1 次回调") {
  must(uv_async_init(LOOP, &async, count));
  for (int i = 0; i < 1000; i++)
    must(uv_async_send(&async));
  turn_and_report();
  turn_and_report();
}

static void send_again(uv_async_t* handle) {
  if (++callbacks < 3)
    uv_async_send(handle);
  else
    uv_close((uv_handle_t*)handle, NULL);
}

SAME(send_in_callback, "前两次回调里都再发送一次", "3 次回调") {
  must(uv_async_init(LOOP, &async, send_again));
  uv_async_send(&async);
  run_loop();
  say("%d 次回调", callbacks);
}

static void send_on_signal(int signal_number) {
  (void)signal_number;
  uv_async_send(&async);
}

SAME(send_in_signal_handler, "在信号处理函数里发送", "1 次回调") {
  must(uv_async_init(LOOP, &async, count));
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = send_on_signal}, NULL);
  raise(SIGUSR1);
  turn_and_report();
}

static void close_both(uv_async_t* handle) {
  count(handle);
  uv_close((uv_handle_t*)&async, NULL);
  uv_close((uv_handle_t*)&other, NULL);
}

SAME(callback_closes, "两个句柄都有通知，回调把它们都关掉", "1 次回调") {
  must(uv_async_init(LOOP, &async, close_both));
  must(uv_async_init(LOOP, &other, close_both));
  uv_async_send(&async);
  uv_async_send(&other);
  turn_and_report();
}

static void unmap(uv_handle_t* handle) {
  munmap(handle, sizeof(uv_async_t));
}

static void close_and_unmap(uv_async_t* handle) {
  count(handle);
  uv_close((uv_handle_t*)handle, unmap);
}

static void send_once(void* handle) {
  uv_async_send(handle);
}

/* 句柄独占一页，释放之后再碰它就是段错误。 */
SAME(free_while_sending, "别的线程发送，回调随即释放句柄", "200 次回调") {
  for (int i = 0; i < 200; i++) {
    uv_thread_t sender;
    uv_async_t* handle = mmap(NULL, sizeof(*handle), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    must(uv_async_init(LOOP, handle, close_and_unmap));
    must(uv_thread_create(&sender, send_once, handle));
    run_loop();
    must(uv_thread_join(&sender));
  }
  say("%d 次回调", callbacks);
}

SAME(send_after_close, "向已经关闭的句柄发送", "0，0 次回调") {
  must(uv_async_init(LOOP, &other, NULL)); /* 让循环继续转。 */
  must(uv_async_init(LOOP, &async, count));
  uv_close((uv_handle_t*)&async, NULL);
  uv_run(LOOP, UV_RUN_NOWAIT);
  say("%s", code(uv_async_send(&async)));
  turn_and_report();
}

DIFFERENT_BEFORE("1.45", send_after_loop_close, "循环也关闭之后再发送", "0",
                 "中止") {
  must(uv_async_init(LOOP, &async, count));
  uv_close((uv_handle_t*)&async, NULL);
  run_loop();
  must(uv_loop_close(LOOP));
  say("%s", code(uv_async_send(&async)));
}

static atomic_long published;   /* 发送者最近写下的值 */
static long seen;               /* 回调最近看到的值 */
static atomic_bool is_sending;  /* 轮到发送者了 */
static atomic_bool should_quit; /* 发送者该退出了 */

static void look(uv_async_t* handle) {
  (void)handle;
  seen = atomic_load(&published);
}

/* 每轮连发若干次。次数各不相同，最后一次才有机会撞上循环清 pending 的那一刻。 */
static void publish_in_bursts(void* unused) {
  unsigned seed = 1;
  long value = 0;

  (void)unused;
  while (!should_quit) {
    if (!is_sending) {
      sched_yield();
      continue;
    }
    for (int n = 1 + rand_r(&seed) % 500; n > 0; n--) {
      atomic_store_explicit(&published, ++value, memory_order_release);
      uv_async_send(&async);
    }
    is_sending = false;
  }
}

static bool last_value_is_seen(void) {
  is_sending = true;
  while (is_sending) {
    uv_run(LOOP, UV_RUN_NOWAIT);
    sched_yield();
  }
  uv_run(LOOP, UV_RUN_NOWAIT);
  return seen == published;
}

/* 这个竞态发生在 CPU 的写缓冲里，没法用信号量安排，只能反复地试。 */
DIFFERENT(publish_then_send, "写下一个值再发送，反复试一两秒", "回调总能看见",
          "有一个值没有回调看见") {
  uv_thread_t sender;
  bool all_seen = true;

  must(uv_async_init(LOOP, &async, look));
  must(uv_thread_create(&sender, publish_in_bursts, NULL));
  for (time_t end = time(NULL) + 2; all_seen && time(NULL) < end;)
    all_seen = last_value_is_seen();
  should_quit = true;
  must(uv_thread_join(&sender));
  say(all_seen ? "回调总能看见" : "有一个值没有回调看见");
}
