/**
 * @file
 * @brief 信号句柄的公开接口。
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include <uv/loop_types.h>

/** 信号句柄。 */
typedef struct uv_signal_s uv_signal_t;

/** 收到信号之后的回调。它在循环线程里执行，想做什么都可以。 */
typedef void (*uv_signal_cb)(uv_signal_t* handle, int signum);

/** 信号句柄：把信号变成循环线程里的回调。使用者还可以读 signum。 */
struct uv_signal_s {
  UV_HANDLE_FIELDS

  /* 只有循环线程访问。 */
  uv_signal_cb signal_cb; /**< 收到信号之后调用 */
  unsigned due[_NSIG]; /**< 每种信号已经取走、还没回调的次数 */
  struct uv__queue due_node; /**< 欠着回调时入队，平时自成一环 */
  bool was_stopped;          /**< 最近一次回调开始以来，停下过 */

  /* 循环线程在信号锁里改写，信号处理函数在锁里读。 */
  int signum;      /**< 等的是哪个信号；0 表示停着 */
  bool is_oneshot; /**< 收到一次就停下 */

  /* 由信号锁保护。 */
  unsigned caught;                /**< 收到了、还没取走的次数 */
  struct uv__queue listener_node; /**< 活动时在全进程的 listeners 里 */
  struct uv__queue caught_node; /**< 等着被取走时入队，平时自成一环 */
};

int uv_signal_init(uv_loop_t* loop, uv_signal_t* handle);
int uv_signal_start(uv_signal_t* handle, uv_signal_cb cb, int signum);
int uv_signal_start_oneshot(uv_signal_t* handle, uv_signal_cb cb, int signum);
int uv_signal_stop(uv_signal_t* handle);
