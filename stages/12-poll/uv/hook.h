/**
 * @file
 * @brief 三种钩子的公开接口：它们不等任何事，只在每一轮的固定位置回调一次。
 */
#pragma once

#include <uv/loop_types.h>

typedef struct uv_idle_s uv_idle_t;       /**< idle 句柄 */
typedef struct uv_prepare_s uv_prepare_t; /**< prepare 句柄 */
typedef struct uv_check_s uv_check_t;     /**< check 句柄 */

typedef void (*uv_idle_cb)(uv_idle_t* handle);       /**< idle 的回调 */
typedef void (*uv_prepare_cb)(uv_prepare_t* handle); /**< prepare 的回调 */
typedef void (*uv_check_cb)(uv_check_t* handle);     /**< check 的回调 */

/** idle 句柄：在一轮的开头回调。只要它活动，循环就不睡。 */
struct uv_idle_s {
  UV_HANDLE_FIELDS
  struct uv__queue hook_node; /**< 活动时在循环的 hooks 里 */
  uv_idle_cb idle_cb;         /**< 每一轮调用 */
};

/** prepare 句柄：在循环等待之前回调。 */
struct uv_prepare_s {
  UV_HANDLE_FIELDS
  struct uv__queue hook_node; /**< 活动时在循环的 hooks 里 */
  uv_prepare_cb prepare_cb;   /**< 每一轮调用 */
};

/** check 句柄：在循环等待完、处理完事件之后回调。 */
struct uv_check_s {
  UV_HANDLE_FIELDS
  struct uv__queue hook_node; /**< 活动时在循环的 hooks 里 */
  uv_check_cb check_cb;       /**< 每一轮调用 */
};

int uv_idle_init(uv_loop_t* loop, uv_idle_t* handle);
int uv_idle_start(uv_idle_t* handle, uv_idle_cb cb);
int uv_idle_stop(uv_idle_t* handle);

int uv_prepare_init(uv_loop_t* loop, uv_prepare_t* handle);
int uv_prepare_start(uv_prepare_t* handle, uv_prepare_cb cb);
int uv_prepare_stop(uv_prepare_t* handle);

int uv_check_init(uv_loop_t* loop, uv_check_t* handle);
int uv_check_start(uv_check_t* handle, uv_check_cb cb);
int uv_check_stop(uv_check_t* handle);

int uv_backend_timeout(const uv_loop_t* loop);
