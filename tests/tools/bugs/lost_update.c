/* 在真线程上碰一次“丢失的更新”。
 *
 * 每一轮，发送者先发一次，趁循环线程正要清 pending，写下新的值再发一次。
 * 等循环处理完所有通知，回调理应见过这个值。见过就进入下一轮。
 *
 * 退出码：1 表示丢了，3 表示没碰上。 */
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <uv.h>

enum { SECONDS = 4, NOT_SEEN = 3, LINES = 32 };

/* 独占一条缓存行的整数。 */
struct line {
  alignas(128) atomic_long value;
};

static uv_loop_t loop;
static uv_async_t async;
static struct line published, seen, turns;
static struct line ballast[LINES];

static long get(struct line* line) {
  return atomic_load_explicit(&line->value, memory_order_acquire);
}

static void set(struct line* line, long value) {
  atomic_store_explicit(&line->value, value, memory_order_release);
}

static void on_send(uv_async_t* handle) {
  (void)handle;
  set(&seen, get(&published));
  for (int i = 0; i < LINES; i++)
    set(&ballast[i], 0);
}

static void run_loop(void* unused) {
  (void)unused;
  for (long turn = 1;; turn++) {
    uv_run(&loop, UV_RUN_NOWAIT);
    atomic_store(&turns.value, turn);
  }
}

/* 先写一些在对方缓存里的行：写缓冲按顺序排空，value 就得在里面多待一会儿。 */
static void publish(long value) {
  for (int i = 0; i < LINES; i++)
    set(&ballast[i], value);
  set(&published, value);
  uv_async_send(&async);
}

/* 等循环从头到尾转完一整圈。此后再不发送，就不会再有回调。 */
static void await_quiet(void) {
  long turn = atomic_fetch_add(&turns.value, 0);
  while (get(&turns) < turn + 2)
    continue;
}

static bool loses_update(long round) {
  uv_async_send(&async);
  for (volatile long delay = rand() % 2000; delay > 0; delay--)
    continue;
  publish(round);
  await_quiet();
  return get(&seen) != round;
}

int main(void) {
  uv_thread_t thread;
  cpu_set_t cpus;

  if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0 && CPU_COUNT(&cpus) < 2) {
    puts("? 这个错误要两个核同时运行才会出现，而这里只有一个核可用。");
    return NOT_SEEN;
  }
  if (uv_loop_init(&loop) != 0 || uv_async_init(&loop, &async, on_send) != 0 ||
      uv_thread_create(&thread, run_loop, NULL) != 0) {
    puts("? 无法创建循环或线程。");
    return NOT_SEEN;
  }

  puts(
      "在两个真的线程上反复尝试：一个写下新的值再发送，另一个在回调里读它。\n");
  long round = 1;
  for (time_t end = time(NULL) + SECONDS; time(NULL) <= end; round++) {
    if (loses_update(round)) {
      printf(
          "✗ 更新丢了：发送者写下 %ld 并调用了 uv_async_send，"
          "可是最后一次回调看到的是 %ld。\n",
          round, get(&seen));
      return 1;
    }
  }
  printf(
      "? 试了 %ld 轮，没有碰上。这不说明代码是对的：机器太忙，或者这种 CPU "
      "的窗口太窄，都会碰不上。\n",
      round - 1);
  return NOT_SEEN;
}
