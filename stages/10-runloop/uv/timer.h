/**
 * @file
 * @brief 定时器的公开接口。时间的单位都是毫秒。
 */
#pragma once

#include <uv/loop_types.h>

/** 定时器句柄。 */
typedef struct uv_timer_s uv_timer_t;

/** 定时器到期时的回调。 */
typedef void (*uv_timer_cb)(uv_timer_t* handle);

/** 定时器句柄：到了时间，就在循环线程里执行一个回调。 */
struct uv_timer_s {
  UV_HANDLE_FIELDS
  uv_timer_cb timer_cb; /**< 到期时调用；没启动过是 NULL */
  uint64_t timeout;     /**< 到期的时刻 */
  uint64_t repeat;      /**< 重复的间隔；0 表示不重复 */
  uint64_t start_id; /**< 启动的序号，用来给同时到期的排先后 */
  struct uv__heap_node heap_node; /**< 活动时在循环的 timer_heap 里 */
  struct uv__queue ready_node; /**< 已经到期、等着回调时入队，平时自成一环 */
};

int uv_timer_init(uv_loop_t* loop, uv_timer_t* handle);
int uv_timer_start(uv_timer_t* handle, uv_timer_cb cb, uint64_t timeout,
                   uint64_t repeat);
int uv_timer_stop(uv_timer_t* handle);
int uv_timer_again(uv_timer_t* handle);
void uv_timer_set_repeat(uv_timer_t* handle, uint64_t repeat);
uint64_t uv_timer_get_repeat(const uv_timer_t* handle);
uint64_t uv_timer_get_due_in(const uv_timer_t* handle);
