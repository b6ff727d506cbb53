/* 用假时钟运行一个循环，把每次回调记成“名字@时刻”。包含它的每个文件各有一份状态。 */
#pragma once

#include <stdio.h>
#include <string.h>

#include <runner.h>
#include <spies.h>
#include <uv.h>

enum { EPOCH = 5000 };

static uv_loop_t loop;
static uv_timer_t a, b, c;
static uv_async_t async;
static char story[256];

static inline void note(const char* name) {
  size_t used = strlen(story);
  snprintf(story + used, sizeof(story) - used, "%s%s@%lld", used ? " " : "",
           name, (long long)uv_now(&loop) - EPOCH);
}

static inline void ring(uv_timer_t* timer) {
  note(timer->data);
}

static inline void set_up(void) {
  use_fake_clock(EPOCH);
  assert_ok(uv_loop_init(&loop));
  a.data = "a", b.data = "b", c.data = "c", async.data = "async";
  assert_ok(uv_timer_init(&loop, &a));
  assert_ok(uv_timer_init(&loop, &b));
  assert_ok(uv_timer_init(&loop, &c));
}

/* 准备一个已经收到通知、但不让循环存活的 async 句柄。 */
static inline void send_async(uv_async_cb callback) {
  assert_ok(uv_async_init(&loop, &async, callback));
  uv_unref((uv_handle_t*)&async);
  assert_ok(uv_async_send(&async));
}

#define assert_story(expected) \
  do { \
    assert_false(uv_run(&loop, UV_RUN_DEFAULT)); \
    assert_string_equal(story, expected); \
  } while (0)
