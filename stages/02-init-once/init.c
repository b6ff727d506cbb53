/**
 * @file
 * @brief 线程池的启动：用到时才启动，而且只启动一次。
 *
 * 不管多少个线程同时调用 uv__threadpool_start，工作线程都只创建一批；每个调用返回时，
 * 它们都已经跑起来了。fork 出的子进程回到“从未启动”的状态，用到时再创建自己的一批。
 */
#include <stdio.h>
#include <stdlib.h>

#include <fatal.h>
#include <pool.h>

/** 工作线程的栈大小：固定为 8 MiB，不随 `ulimit -s` 变化。 */
#define WORKER_STACK_SIZE ((size_t)8 << 20)

/** 线程数不超过默认值时用这个数组，不必分配内存。 */
static uv_thread_t default_threads[DEFAULT_THREADPOOL_SIZE];

/**
 * 工作线程的入口：起好名字，向创建者报到，然后开始干活。
 * @context 工作线程，不持锁。
 */
static void worker_entry(void* started) {
  uv_thread_setname("libuv-worker");
  uv_sem_post(started); /* 它在创建者的栈上，报到之后就不能再碰。 */
  uv__worker();
}

/**
 * 准备能放下 wanted 个线程的数组，返回实际放得下几个。
 * @context 启动线程池的线程，不持锁。
 */
static unsigned reserve_threads(unsigned wanted) {
  uv__pool.threads = default_threads;
  if (wanted <= DEFAULT_THREADPOOL_SIZE)
    return wanted;

  uv_thread_t* threads = malloc(wanted * sizeof(*threads));
  if (threads == NULL)
    return DEFAULT_THREADPOOL_SIZE;
  uv__pool.threads = threads;
  return wanted;
}

/**
 * 释放 reserve_threads 准备的数组。
 * @context 工作线程都已不在时调用，不持锁。
 */
void uv__threadpool_free_threads(void) {
  uv_thread_t* threads = uv__pool.threads;
  uv__pool.threads = NULL;
  if (threads != default_threads)
    free(threads);
}

/**
 * 创建至多 count 个工作线程，等它们都报到，返回创建成功的个数。
 * @context 启动线程池的线程，不持锁。
 */
static unsigned spawn_workers(unsigned count) {
  const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE,
                                       WORKER_STACK_SIZE};
  uv_sem_t started;
  unsigned created;

  uv__check(uv_sem_init(&started, 0), "uv_sem_init");
  for (created = 0; created < count; created++) {
    uv_thread_t* thread = &uv__pool.threads[created];
    if (uv_thread_create_ex(thread, &options, worker_entry, &started) != 0)
      break;
  }
  for (unsigned i = 0; i < created; i++)
    uv_sem_wait(&started);
  uv_sem_destroy(&started);
  return created;
}

/**
 * 建立线程池。资源不够时，能启动几个线程就用几个。
 * @context 启动线程池的线程，不持锁。
 */
static void init_threads(void) {
  unsigned wanted = uv__threadpool_size();

  uv__pool_init();
  uv__pool.nthreads = spawn_workers(reserve_threads(wanted));
  if (uv__pool.nthreads < wanted)
    fprintf(stderr, "uvpool：内存或线程配额不足，%u 个工作线程只启动了 %u 个\n",
            wanted, uv__pool.nthreads);
}

/**
 * 让子进程忘掉父进程的线程池。整个结构体一起重置，不会漏掉哪个字段。
 * @context 刚 fork 出的子进程里唯一的线程，不持锁。
 */
static void reset_once(void) {
  uv__threadpool_free_threads();
  uv__pool = (struct uv__pool){.once = UV_ONCE_INIT};
}

/**
 * 第一次用到线程池时要做的全部事情。
 * @context 最先调用 uv__threadpool_start 的线程，不持锁。
 */
static void init_once(void) {
  uv__check(pthread_atfork(NULL, NULL, reset_once), "pthread_atfork");
  init_threads();
}

/**
 * 确保线程池已经启动。
 * @context 任何线程，不持锁。
 */
void uv__threadpool_start(void) {
  uv_once(&uv__pool.once, init_once);
}
