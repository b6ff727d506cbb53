/**
 * @file
 * @brief 线程池的全部状态（一个进程只有一份），以及它的各个部分互相调用的函数。
 */
#pragma once

#include <uv.h>

/** 没有设置 UV_THREADPOOL_SIZE 时的线程数。 */
#define DEFAULT_THREADPOOL_SIZE 4

/** 线程数的最大值。 */
#define MAX_THREADPOOL_SIZE 1024

/** 线程池。字段按“靠什么保护”分组。 */
struct uv__pool {
  uv_once_t once; /**< 保证线程池只启动一次 */

  /* 启动时写入，运行期间只读，所以不用加锁。 */
  uv_thread_t* threads; /**< 各个工作线程 */
  unsigned nthreads;    /**< 成功启动的工作线程数 */

  uv_mutex_t mutex; /**< 线程池的锁 */
  uv_cond_t cond;   /**< 没事做的工作线程睡在这里 */
};

extern struct uv__pool uv__pool;

void uv__pool_init(void);
unsigned uv__threadpool_size(void);

void uv__threadpool_start(void);
void uv__threadpool_free_threads(void);
void uv__worker(void);
