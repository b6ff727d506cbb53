/**
 * @file
 * @brief 记下一个请求的一生：提交、开始、结束、回调。
 *
 * 提交之后，请求的格子不会被别人动，所以写下时刻不必拿锁；合计留到回调之后，见 settle.c。
 * 同时排队的请求太多，后来的就先不给格子，轮到它执行时再给；那时还没有，就每结束一个阶段
 * 算一笔。
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <trace/caller.h>
#include <trace/tracer.h>

/** 见 tracer.h。 */
struct trace_watched trace_threads[TRACE_MAX_WORKERS + 1];

/** 记录的锁，和它保护的几个数。 */
struct trace_shared {
  TRACE_OWN_LINE pthread_mutex_t mutex; /**< 记录的锁 */
  uint16_t workers;   /**< 已经编了号的工作线程数 */
  uint8_t generation; /**< fork 过几次 */
};

/** 各个线程共用的那一份。 */
static struct trace_shared record = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/** 每个线程自己记着的几个数。 */
struct trace_local {
  uint32_t id;        /**< 内核里的编号；还没提交过请求就是 0 */
  uint16_t worker;    /**< 工作线程的编号；别的线程是 0 */
  uint32_t callback;  /**< 正在执行哪个请求的回调 */
  int in_flight;      /**< 提交了、还没回调的请求数 */
  uint64_t locked_at; /**< 上一次拿记录的锁的时刻 */
};

/** 当前的线程。 */
static TRACE_PER_THREAD struct trace_local self;

/**
 * 拿起记录的锁，返回现在的时刻，它也就是文件头里的 latest。
 * @context 任何线程，可以持有 libuv 的锁。
 */
uint64_t trace_lock(void) {
  IN_LIBC(pthread_mutex_lock)(&record.mutex);
  trace_file->latest = trace_clock(CLOCK_MONOTONIC);
  trace_file->lifetime = trace_file->latest - trace_file->began;
  return self.locked_at = trace_file->latest;
}

/** 放开记录的锁。 */
void trace_unlock(void) {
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
  trace_settle_forget();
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
 * 写下请求的文字：出处，一个 NUL，再加上路径。
 * @context 任何线程，持有记录的锁。
 */
static void write_text(struct trace_cell* cell,
                       const struct trace_description* what) {
  static TRACE_OWN_LINE char text[TRACE_MAX_CALLER + 1 + PATH_MAX];
  size_t length = strnlen(what->text, PATH_MAX);
  if (what->caller[0] == '\0') {
    trace_cell_append(cell, sizeof(cell->request) + 1, what->text, length);
    cell->length++; /* 格子是清零了的，留出的那个字节就是 NUL。 */
    return;
  }
  char* end = mempcpy(stpcpy(text, what->caller) + 1, what->text, length);
  trace_cell_append(cell, sizeof(cell->request), text, (size_t)(end - text));
}

/**
 * 给排着队的请求一个格子，返回有没有给成。
 * @context 任何线程，持有记录的锁。
 */
static bool give_cell(struct trace_slip* slip,
                      const struct trace_description* what) {
  struct trace_cell* cell = trace_cell_new();
  if (cell == NULL)
    return false;
  cell->request.queued = slip->since;
  cell->request.thread = self.id;
  cell->request.parent = self.callback;
  cell->request.fd = what->fd;
  cell->request.kind = slip->kind;
  write_text(cell, what);
  atomic_store_explicit(&cell->content, TRACE_REQUEST, memory_order_release);
  slip->cell = trace_cell_index(cell);
  slip->serial = cell->serial;
  return true;
}

/**
 * 还能不能给排队的请求格子。只等着结账的格子，不该挡住它。
 * @context 提交请求的线程，持有记录的锁。
 */
static bool has_room_to_wait(void) {
  if (trace_cells_have_spare(2))
    return true;
  trace_settle();
  return trace_cells_have_spare(2);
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
    *slip = (struct trace_slip){.since = now,
                                .kind = kind->kind.number,
                                .phase = TRACE_WAIT,
                                .generation = record.generation};
    if (!has_room_to_wait() || !give_cell(slip, what))
      trace_file->unlisted++;
    kind->kind.submitted++;
    self.in_flight++;
  }
  trace_unlock();
  return kind != NULL;
}

/**
 * 请求在 now 结束了现在的阶段。没有格子记不下时刻，就马上算进合计。
 * @context 任何线程，持有记录的锁。
 */
static void end_phase(const struct trace_slip* slip, uint64_t now) {
  if (slip->phase != TRACE_RUN)
    trace_cells_saw_stall(slip->phase, (struct trace_span){slip->since, now});
  if (slip->cell == 0)
    trace_count(slip->kind, slip->phase, now - slip->since, NULL);
}

/** 进入下一个阶段。返回请求的记录，没有格子就是 NULL。 */
static struct trace_request* enter(struct trace_slip* slip,
                                   enum trace_phase phase, uint64_t now) {
  slip->since = now;
  slip->phase = phase;
  return slip->cell == 0 ? NULL : &trace_cell(slip->cell)->request;
}

/** 在 now 结束现在的阶段，是不是非拿锁不可。 */
static bool needs_lock(const struct trace_slip* slip, uint64_t now) {
  bool is_waiting = slip->phase != TRACE_RUN;
  return slip->cell == 0 || now - self.locked_at > TRACE_MAX_LEAD ||
         (is_waiting && trace_is_worst_stall(slip->phase, now - slip->since));
}

/** 告诉采样的线程，本线程开始或者结束了一个请求。 */
static void take_turn(const struct trace_slip* slip) {
  struct trace_watched* thread = &trace_threads[self.worker];
  atomic_store_explicit(&thread->cell, slip->cell, memory_order_relaxed);
  atomic_store_explicit(&thread->kind, slip->kind, memory_order_relaxed);
  atomic_store_explicit(&thread->turn, thread->turn + 1, memory_order_release);
}

/**
 * 在 now 开始了。请求还没有格子，才用得着 what。
 * @context 工作线程，不持锁。
 */
void trace_record_start(struct trace_slip* slip,
                        const struct trace_description* what, uint64_t now) {
  if (self.worker == 0 || needs_lock(slip, now)) {
    trace_lock();
    if (self.worker == 0) {
      self.worker = ++record.workers;
      trace_threads[self.worker].in_proc = trace_thread_in_proc();
    }
    if (slip->cell == 0 && trace_cells_have_spare(3) && give_cell(slip, what))
      trace_file->unlisted--;
    end_phase(slip, now);
    trace_unlock();
  }
  struct trace_request* request = enter(slip, TRACE_RUN, now);
  if (request != NULL) {
    request->worker = self.worker;
    request->started = now;
  }
  take_turn(slip);
}

/**
 * 做完了。
 * @context 工作线程，不持锁。
 */
void trace_record_finish(struct trace_slip* slip) {
  uint64_t now = trace_clock(CLOCK_MONOTONIC);
  take_turn(slip);
  if (needs_lock(slip, now)) {
    uint64_t latest = trace_lock();
    if (slip->cell == 0)
      trace_file->horizon = latest; /* 它执行的这一段，细节不全。 */
    end_phase(slip, now);
    trace_unlock();
  }
  struct trace_request* request = enter(slip, TRACE_RETURN, now);
  if (request != NULL)
    request->ended = now;
}

/**
 * 取消了。
 * @context 循环线程，持有 wq_mutex。
 */
void trace_record_cancel(struct trace_slip* slip) {
  uint64_t now = trace_lock();
  trace_kind(slip->kind)->kind.cancelled++;
  end_phase(slip, now);
  struct trace_request* request = enter(slip, TRACE_RETURN, now);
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
  uint64_t now = trace_clock(CLOCK_MONOTONIC);
  if (needs_lock(slip, now)) {
    trace_lock();
    end_phase(slip, now);
    trace_unlock();
  }
  self.callback = slip->serial;
  bool is_batch_full = slip->cell != 0 && trace_settle_later(slip->cell, now);
  bool may_exit = --self.in_flight <= 0; /* 线程退出了，它的账就没人结了。 */
  if (is_batch_full || may_exit) {
    trace_lock();
    trace_settle();
    trace_unlock();
  }
}

/**
 * 回调返回了。
 * @context 循环线程，不持锁。
 */
void trace_record_callback_over(void) {
  self.callback = 0;
}
