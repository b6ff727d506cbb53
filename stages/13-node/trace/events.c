/**
 * @file
 * @brief 从加锁和放锁里，看出请求的四件事：提交、开始、完成、取消。
 */
#include <errno.h>
#include <unistd.h>

#include <trace/tracer.h>

/** 一个线程正在做的事。 */
struct trace_thread {
  bool holds_pool; /**< 是否拿着线程池的锁 */
  uint16_t worker; /**< 工作线程的编号；别的线程是 0 */
  struct trace_record* running;    /**< 正在执行的请求 */
  const pthread_mutex_t* way_back; /**< 做完之后要拿的 wq_mutex */
  pthread_mutex_t* cancelling;     /**< uv_cancel 刚才拿过的 wq_mutex */
};

/** 当前的线程。 */
static TRACE_PER_THREAD struct trace_thread self;

/**
 * 提交。队尾的新节点也可能是退出消息，它和锁一样是线程池的静态变量。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
static uv_work_t* on_submit(struct libuv_node* node) {
  uv_req_t* req = trace_identify(node);
  if (req != NULL) {
    trace_describe(req);
    return req->type == UV_WORK ? (uv_work_t*)req : NULL;
  }
  if (!trace_is_near_pool(node)) {
    trace_file_stop(EPROTO);
    trace_pool.file->dropped++;
  }
  return NULL;
}

/**
 * 开始。
 * @context 工作线程，持有 libuv 的 mutex。
 */
static void on_start(struct libuv_node* node) {
  struct trace_record* record = trace_record_of(node);
  if (record == NULL)
    return;
  if (self.worker == 0) {
    self.worker = ++trace_pool.workers_seen;
    trace_pool.file->workers[self.worker - 1].tid = (uint64_t)gettid();
  }
  record->worker = self.worker;
  record->started = trace_now();
  trace_pool.file->workers[self.worker - 1].record =
      (uint64_t)((char*)record - (char*)trace_pool.file);
  self.running = record;
  self.way_back = &LIBUV_OWNER(node, struct uv__work, wq)->loop->wq_mutex;
}

/**
 * 完成。
 * @context 工作线程，不持锁；别的线程不会碰这条记录。
 */
static void on_finish(void) {
  self.running->ended = trace_now();
  trace_pool.file->workers[self.worker - 1].record = 0;
  self.way_back = NULL;
}

/**
 * 取消成功了，请求就在完成队列的队尾；没成功，这次拿锁的就是交付结果的人，队列是空的。
 * @context 循环线程，持有 wq_mutex。
 */
static void on_cancel(pthread_mutex_t* wq_mutex) {
  struct libuv_node* done =
      LIBUV_NODE(LIBUV_OWNER(wq_mutex, uv_loop_t, wq_mutex)->wq);
  struct trace_record* record =
      done->prev == done ? NULL : trace_record_of(done->prev);
  if (record != NULL && record->started == 0 && record->ended == 0)
    record->ended = trace_now();
  self.cancelling = NULL;
}

/**
 * 工作线程来拿 wq_mutex，说明手上的请求做完了。
 * @context 任何线程，还没拿到 mutex。
 */
void trace_before_lock(const pthread_mutex_t* mutex) {
  if (mutex == self.way_back)
    on_finish();
}

/**
 * 拿着线程池的锁再拿一把的，只有 uv_cancel。
 * @context 任何线程，刚拿到 mutex。
 */
void trace_after_lock(pthread_mutex_t* mutex) {
  if (mutex == trace_pool.mutex) {
    self.holds_pool = true;
    trace_remember(&trace_pool.queues);
  } else if (self.holds_pool) {
    self.cancelling = mutex;
  }
}

/**
 * 看看这次持锁做了什么。提交的是 uv_queue_work 的请求，就返回它。
 * @context 任何线程，即将放开 mutex。
 */
uv_work_t* trace_before_unlock(pthread_mutex_t* mutex) {
  if (mutex == self.cancelling && !self.holds_pool)
    on_cancel(mutex);
  if (mutex != trace_pool.mutex)
    return NULL;

  struct libuv_node* node;
  uv_work_t* submitted = NULL;
  self.holds_pool = false;
  if ((node = trace_taken(&trace_pool.queues)) != NULL)
    on_start(node);
  else if ((node = trace_appended(&trace_pool.queues)) != NULL)
    submitted = on_submit(node);
  trace_remember(&trace_pool.queues); /* 从 cond 上醒来的线程不经过我们。 */
  return submitted;
}

/**
 * 子进程不继承记录文件。它的线程池启动时，另写一个。
 * @context 刚 fork 出的子进程里唯一的线程，不持锁。
 */
static void forget_parent(void) {
  self = (struct trace_thread){0};
  trace_pool.mutex = NULL;
  trace_pool.workers_seen = 0;
  trace_pool.names_used = 0;
}

/** 告诉 uvpool 命令，跟踪器确实载入了。 */
__attribute__((constructor)) static void on_load(void) {
  pthread_atfork(NULL, NULL, forget_parent);
  trace_leave_note("loaded");
}
