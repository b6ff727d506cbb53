/* 第 6 阶段的测试共用的循环、句柄和回调。每个文件各得一份。 */
#pragma once

#include <request.h>
#include <runner.h>

static uv_loop_t loop;
static uv_async_t async;
static uv_sem_t arrived, gate;
static int calls, closes;

/* 准备循环和信号量；callback 不是 NULL 时再准备 async。 */
static inline void set_up(uv_async_cb callback) {
  assert_ok(uv_loop_init(&loop));
  assert_ok(uv_sem_init(&arrived, 0));
  assert_ok(uv_sem_init(&gate, 0));
  if (callback != NULL)
    assert_ok(uv_async_init(&loop, &async, callback));
}

static inline void count_call(uv_async_t* handle) {
  (void)handle;
  calls++;
}

static inline void count_close(uv_handle_t* handle) {
  (void)handle;
  closes++;
}

static inline void count_and_close(uv_async_t* handle) {
  calls++;
  uv_close((uv_handle_t*)handle, count_close);
}
