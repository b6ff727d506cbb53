/**
 * @file
 * @brief 钩子留给循环的入口。
 */
#pragma once

#include <stdbool.h>

#include <uv/loop_types.h>

/** 钩子的种类，也是循环的 hooks 的下标。 */
enum uv__hook_kind {
  UV__HOOK_IDLE,    /**< uv_idle_t */
  UV__HOOK_PREPARE, /**< uv_prepare_t */
  UV__HOOK_CHECK,   /**< uv_check_t */
};

bool uv__has_hooks(const uv_loop_t* loop, enum uv__hook_kind kind);
void uv__run_hooks(uv_loop_t* loop, enum uv__hook_kind kind);
