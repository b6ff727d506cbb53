/* 场景共用的小工具。 */
#pragma once

#include <../core/explore.h>
#include <pool.h>
#include <uv.h>

/* 开场：启动线程池，等工作线程都睡下。不想探索启动过程的场景用它，经过会短得多。 */
static inline void start_pool(void) {
  explore_prologue(uv__threadpool_start, "线程池已经启动，工作线程都在睡觉。");
}

static inline uv_thread_t spawn(uv_thread_cb entry, void* argument) {
  uv_thread_t thread;
  uv_thread_create(&thread, entry, argument);
  return thread;
}

static inline void join(uv_thread_t thread) {
  uv_thread_join(&thread);
}
