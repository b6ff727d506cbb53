/**
 * @file
 * @brief 线程池的全部状态（一个进程只有一份），以及它的各个部分互相调用的函数。
 */
#pragma once

#include <stdbool.h>

#include <inbox.h>
#include <queue.h>
#include <uv.h>

/** 没有设置 UV_THREADPOOL_SIZE 时的线程数。 */
#define DEFAULT_THREADPOOL_SIZE 4

/** 线程数的最大值。 */
#define MAX_THREADPOOL_SIZE 1024

/** 缓存行的字节数。核与核之间按整行搬运数据。 */
#define CACHE_LINE 64

/** 线程池。字段按“靠什么保护”分组。 */
struct uv__pool {
  uv_once_t once; /**< 保证线程池只启动一次 */

  /* 启动时写入，运行期间只读，所以不用加锁。 */
  uv_thread_t* threads; /**< 各个工作线程 */
  unsigned nthreads;    /**< 成功启动的工作线程数 */

  /* 只用原子操作。 */
  struct uv__inbox inbox; /**< wq 的收件箱；放入之外的操作要持有 mutex */
  atomic_bool spin_invited; /**< 有循环在自旋，请工作线程也等一等再睡 */
  atomic_bool tasks_are_long; /**< 有循环发现结果来得慢，见 wait.c */

  char gap[CACHE_LINE]; /**< 把提交者用的字段和工作线程用的隔开 */

  uv_mutex_t mutex; /**< 线程池的锁，保护它下面的所有字段 */
  QUEUE sleepers;   /**< 睡着的工作线程 */
  unsigned idle_threads; /**< sleepers 的长度 */
  unsigned scouts;       /**< 候补的个数，见 wq.c */
  bool has_spinner;      /**< 有一个候补正在自旋 */
  bool wake_wanted; /**< 这次持锁期间有人要求唤醒，解锁时兑现 */
  QUEUE wq;         /**< 任务队列：等待执行的任务，先进先出 */
  QUEUE exit_message; /**< 退出消息：不是任务，工作线程见到它就退出 */
  QUEUE slow_io_pending_wq;    /**< 慢队列：等待执行的慢任务 */
  QUEUE run_slow_work_message; /**< 标记：替整个慢队列在 wq 里排队 */
  unsigned slow_io_work_running; /**< 正在执行的慢任务数 */
};

extern struct uv__pool uv__pool;

void uv__pool_init(void);
bool uv__pool_is_closing(void);
int uv__pool_refusal(void);
unsigned uv__threadpool_size(void);

void uv__threadpool_start(void);
void uv__threadpool_free_threads(void);
void uv__threadpool_cleanup(void);
void uv__worker(void);

void uv__wq_push(QUEUE* node);
void uv__wq_collect(void);
bool uv__wq_is_short_handed(void);
void uv__wq_wait(void);
void uv__wq_wake(void);
void uv__wq_unlock(void);
void uv__spin_for_tasks(void);

void uv__slow_io_push(QUEUE* node);
bool uv__slow_io_stalled(void);
QUEUE* uv__slow_io_take(void);
void uv__slow_io_finish(void);
