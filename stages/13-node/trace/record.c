/**
 * @file
 * @brief 记下一个请求的一生：提交、开始、结束、回调。
 *
 * 每结束一个阶段，就算进合计；请求有格子的话，再写下时刻。同时排队的请求太多，后来的
 * 就先不给格子，轮到它执行时再给。
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <trace/caller.h>
#include <trace/tracer.h>

/** 见 tracer.h。 */
struct trace_watched trace_threads[TRACE_MAX_WORKERS + 1];

/** 记录的锁，和它保护的几个数。 */
static struct {
  pthread_mutex_t mutex; /**< 记录的锁 */
  int saved_errno;       /**< 持锁的线程原来的 errno */
  uint16_t workers;      /**< 已经编了号的工作线程数 */
  uint8_t generation;    /**< fork 过几次 */
} record = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/** 当前的线程。 */
static TRACE_PER_THREAD struct {
  uint32_t id;       /**< 内核里的编号；还没提交过请求就是 0 */
  uint16_t worker;   /**< 工作线程的编号；别的线程是 0 */
  uint32_t callback; /**< 正在执行哪个请求的回调 */
} self;

/**
 * 拿起记录的锁，返回现在的时刻。在锁里读时钟，记录里的时刻就不会倒退。
 * @context 任何线程，可以持有 libuv 的锁。
 */
uint64_t trace_lock(void) {
  IN_LIBC(pthread_mutex_lock)(&record.mutex);
  record.saved_errno = errno;
  trace_file->latest = trace_clock(CLOCK_MONOTONIC);
  trace_file->lifetime = trace_file->latest - trace_file->began;
  return trace_file->latest;
}

/** 放开记录的锁。 */
void trace_unlock(void) {
  errno = record.saved_errno;
  IN_LIBC(pthread_mutex_unlock)(&record.mutex);
}

/**
 * 记下命令行。它长得出奇的话，最多占文件的四分之一。
 * @context 启动线程池的线程；别的线程还不会碰记录。
 */
static void record_command(void) {
  char text[4096];
  ssize_t length;
  struct trace_cell* cell = trace_cell_new();
  int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  while (trace_cells_have_spare(1) &&
         (length = read(fd, text, sizeof(text))) > 0)
    trace_cell_append(cell, 0, text, (size_t)length);
  close(fd);
  cell->content = TRACE_COMMAND;
}

/**
 * 开始记录，返回 errno。
 * @context 启动线程池的线程；别的线程还不会碰记录。
 */
int trace_record_open(void) {
  int err = trace_file_open();
  if (err != 0)
    return err;
  trace_cells_reset();
  trace_totals_reset();
  record_command();

  struct trace_header* header = trace_file;
  memcpy(header->magic, "uvptrace", sizeof(header->magic));
  header->pid = (uint32_t)getpid();
  header->millicores = trace_millicores();
  header->began = header->latest = trace_clock(CLOCK_MONOTONIC);
  header->wall_offset = (int64_t)(trace_clock(CLOCK_REALTIME) - header->began);
  header->version = TRACE_VERSION;
  return 0;
}

/**
 * 子进程不继承记录文件。
 * @context 刚 fork 出的子进程里唯一的线程。
 */
void trace_record_forget(void) {
  memset(trace_threads, 0, (record.workers + 1) * sizeof(trace_threads[0]));
  memset(&self, 0, sizeof(self));
  record.mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  record.workers = 0;
  record.generation++;
}

/**
 * 来了一个认不出的请求。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
void trace_record_unrecognised(void) {
  trace_lock();
  trace_file->unrecognised++;
  trace_unlock();
}

/**
 * 给排着队的请求一个格子；没有格子了就不给。
 * @context 任何线程，持有记录的锁。
 */
static void give_cell(struct trace_slip* slip,
                      const struct trace_description* what) {
  static char text[TRACE_MAX_CALLER + 1 + PATH_MAX];
  struct trace_cell* cell = trace_cell_new();
  if (cell == NULL)
    return;
  cell->request.queued = slip->since;
  cell->request.thread = self.id;
  cell->request.parent = self.callback;
  cell->request.fd = what->fd;
  cell->request.kind = slip->kind;

  size_t caller = strnlen(what->caller, TRACE_MAX_CALLER);
  size_t path = strnlen(what->text, PATH_MAX);
  memcpy(text, what->caller, caller);
  text[caller] = '\0';
  memcpy(text + caller + 1, what->text, path);
  trace_cell_append(cell, sizeof(cell->request), text, caller + 1 + path);
  atomic_store_explicit(&cell->content, TRACE_REQUEST, memory_order_release);
  slip->cell = trace_cell_index(cell);
  trace_file->unlisted--;
}

/**
 * 本线程头一次提交请求。要采样的循环线程是主线程；它不提交，就是最先提交的那个。
 * @context 提交请求的线程，持有记录的锁。
 */
static void meet_loop_thread(void) {
  self.id = trace_thread_id();
  if (trace_file->loop_thread == 0 || self.id == trace_file->pid) {
    trace_file->loop_thread = self.id;
    trace_threads[0].in_proc = trace_thread_in_proc();
  }
}

/**
 * 提交。返回有没有记下。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
bool trace_record_submit(struct trace_slip* slip,
                         const struct trace_description* what) {
  uint64_t now = trace_lock();
  if (self.id == 0)
    meet_loop_thread();
  struct trace_cell* kind = trace_kind_for(what);
  if (kind == NULL) {
    trace_file->unrecognised++;
  } else {
    *slip = (struct trace_slip){now, 0, kind->kind.number, TRACE_WAIT,
                                record.generation};
    trace_file->unlisted++;
    if (trace_cells_have_spare(2))
      give_cell(slip, what);
    kind->kind.submitted++;
  }
  trace_unlock();
  return kind != NULL;
}

/**
 * 结束现在的阶段，进入 next。返回请求的记录，没有格子就是 NULL。
 * @context 任何线程，持有记录的锁。
 */
static struct trace_request* move_on(struct trace_slip* slip,
                                     enum trace_phase next, uint64_t now) {
  struct trace_cell* cell = trace_cell(slip->cell);
  if (slip->phase != TRACE_RUN)
    trace_cells_saw_stall(slip->phase, (struct trace_span){slip->since, now});
  trace_count(slip->kind, slip->phase, now - slip->since, cell);
  slip->since = now;
  slip->phase = next;
  return cell == NULL ? NULL : &cell->request;
}

/**
 * 开始。还没有格子的请求，这时才用得着 what。
 * @context 工作线程，持有 libuv 的 mutex。
 */
void trace_record_start(struct trace_slip* slip,
                        const struct trace_description* what) {
  uint64_t now = trace_lock();
  if (self.worker == 0) {
    self.worker = ++record.workers;
    trace_threads[self.worker].in_proc = trace_thread_in_proc();
  }
  trace_threads[self.worker].running = slip;
  trace_threads[self.worker].runs++;
  if (slip->cell == 0 && trace_cells_have_spare(3))
    give_cell(slip, what);

  struct trace_request* request = move_on(slip, TRACE_RUN, now);
  if (request != NULL) {
    request->worker = self.worker;
    request->started = now;
  }
  trace_unlock();
}

/**
 * 做完了，或者被取消了。
 * @context 工作线程，不持锁；或者取消它的循环线程，持有 wq_mutex。
 */
void trace_record_end(struct trace_slip* slip) {
  uint64_t now = trace_lock();
  if (slip->phase == TRACE_WAIT)
    trace_kind(slip->kind)->kind.cancelled++;
  else
    trace_threads[self.worker].running = NULL;

  if (slip->cell == 0 && slip->phase == TRACE_RUN)
    trace_file->horizon = now; /* 它执行的这一段，细节不全。 */
  struct trace_request* request = move_on(slip, TRACE_RETURN, now);
  if (request != NULL)
    request->ended = now;
  trace_unlock();
}

/**
 * 轮到它的回调了。fork 之前提交的请求，属于父进程的记录。
 * @context 循环线程，不持锁。
 */
void trace_record_callback(struct trace_slip* slip) {
  if (slip->generation != record.generation)
    return;
  uint64_t now = trace_lock();
  struct trace_request* request = move_on(slip, TRACE_PHASES, now);
  if (request != NULL) {
    request->collected = now;
    self.callback = trace_cell(slip->cell)->serial;
    trace_cell_retire(trace_cell(slip->cell));
  }
  trace_unlock();
}

/**
 * 回调返回了。
 * @context 循环线程，不持锁。
 */
void trace_record_callback_over(void) {
  self.callback = 0;
}
