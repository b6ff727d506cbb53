/**
 * @file
 * @brief 从加锁和放锁里，看出请求的四件事：提交、开始、完成、取消。
 */
#include <trace/caller.h>
#include <trace/tracer.h>

/** 一个线程正在做的事。 */
struct trace_thread {
  bool holds_pool;                 /**< 是否拿着线程池的锁 */
  struct libuv_node* taken;        /**< 刚取走、还没记下的请求 */
  uint64_t taken_at;               /**< 取走它的时刻 */
  struct trace_slip* running;      /**< 正在执行的请求 */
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
  const char* caller = trace_take_caller();
  uv_req_t* req = trace_identify(node);
  if (req == NULL) {
    if (!trace_is_near_pool(node))
      trace_record_unrecognised();
    return NULL;
  }
  struct trace_description what;
  trace_describe(req, &what);
  if (caller != NULL)
    what.caller = caller;
  if (!trace_record_submit(TRACE_SLIP(req), &what))
    return NULL;
  trace_follow(node);
  return req->type == UV_WORK ? (uv_work_t*)req : NULL;
}

/**
 * 开始。只记下时刻，别的等放了锁再做：这把锁多拿一会儿，所有的线程都跟着慢。
 * @context 工作线程，持有 libuv 的 mutex。
 */
static void on_start(struct libuv_node* node) {
  self.taken = node;
  self.taken_at = trace_clock(CLOCK_MONOTONIC);
}

/**
 * 刚才取走了请求的话，把它记下来。
 * @context 任何线程，刚放开一把锁。
 */
void trace_after_unlock(void) {
  struct libuv_node* node = self.taken;
  self.taken = NULL;
  uv_req_t* req = node == NULL ? NULL : trace_followed(node);
  if (req == NULL)
    return;
  struct trace_description what;
  self.running = TRACE_SLIP(req);
  if (self.running->cell == 0)
    trace_describe(req, &what);
  self.way_back = &LIBUV_OWNER(node, struct uv__work, wq)->loop->wq_mutex;
  trace_record_start(self.running, &what, self.taken_at);
}

/**
 * 完成。
 * @context 工作线程，不持锁。
 */
static void on_finish(void) {
  trace_record_finish(self.running);
  self.way_back = NULL;
}

/**
 * 取消成功了，请求就在完成队列的队尾；没成功，这次拿锁的就是交付结果的人，队列是空的。
 * @context 循环线程，持有 wq_mutex。
 */
static void on_cancel(pthread_mutex_t* wq_mutex) {
  struct libuv_node* done =
      LIBUV_NODE(LIBUV_OWNER(wq_mutex, uv_loop_t, wq_mutex)->wq);
  uv_req_t* req = done->prev == done ? NULL : trace_followed(done->prev);
  if (req != NULL && TRACE_SLIP(req)->phase == TRACE_WAIT)
    trace_record_cancel(TRACE_SLIP(req));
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
  trace_record_forget();
}

/** 载入时登记。 */
__attribute__((constructor)) static void on_load(void) {
  pthread_atfork(NULL, NULL, forget_parent);
}
