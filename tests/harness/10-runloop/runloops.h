/* 三个消息循环，以及让测试和它们互相等待的办法。包含它的每个文件各有一份状态。 */
#pragma once

#include <runner.h>
#include <uv/runloop.h>

#define NEVER UINT64_MAX

static uvx_runloop_t runloops[3];
static uvx_runloop_t *const here = &runloops[0], *const there = &runloops[1];
static uv_sem_t arrived, gate;

static inline void start_runloops(void) {
  assert_ok(uv_sem_init(&arrived, 0));
  assert_ok(uv_sem_init(&gate, 0));
  for (int i = 0; i < COUNT(runloops); i++)
    assert_ok(uvx_runloop_start(&runloops[i]));
}

static inline void stop_runloops(void) {
  for (int i = 0; i < COUNT(runloops); i++)
    uvx_runloop_stop(&runloops[i]);
  for (int i = 0; i < COUNT(runloops); i++)
    assert_ok(uvx_runloop_join(&runloops[i]));
  for (int i = 0; i < COUNT(runloops); i++)
    uvx_runloop_destroy(&runloops[i]);
}

#define assert_on(runloop) \
  assert_true(pthread_equal(pthread_self(), (runloop)->thread))

static inline void stop_at_gate(uvx_message_t* message) {
  (void)message;
  uv_sem_post(&arrived);
  uv_sem_wait(&gate);
}

/* 占住循环线程，直到 gate 放行。 */
static inline void hold(uvx_runloop_t* runloop) {
  static uvx_message_t message;
  assert_ok(uvx_post(runloop, &message, stop_at_gate));
  uv_sem_wait(&arrived);
}

static inline void await_callbacks(int count) {
  while (count-- > 0)
    uv_sem_wait(&arrived);
}
