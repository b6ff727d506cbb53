/**
 * @file
 * @brief 跟踪器的各个部分互相调用的函数，下面的只调用上面的。这里的 uv.h 是系统里 libuv 的。
 *
 * 记录文件由跟踪器自己的一把锁保护，注释里叫它“记录的锁”。拿着它的时候不再拿别的锁。
 * 程序的线程经过我们之后，errno 要和原来一样。
 */
#pragma once

#include <stdbool.h>

#include <uv.h>

#include <preload/preload.h>
#include <trace/format.h>
#include <trace/queues.h>

/** 每个线程一份的变量。指明这种模型，第一次访问就不会调用 malloc。 */
#define TRACE_PER_THREAD \
  _Thread_local __attribute__((tls_model("initial-exec")))

/** 常被改写的变量从一个缓存行的开头放起，免得连累别的线程正在读的邻居。 */
#define TRACE_OWN_LINE _Alignas(64)

/** libuv 最多有这么多工作线程。 */
#define TRACE_MAX_WORKERS 1024

/** 最多分辨这么多种 uv_queue_work 的任务。 */
#define TRACE_MAX_WORKS 256

/** 再加上文件操作和其余的几种。 */
#define TRACE_MAX_KINDS (TRACE_MAX_WORKS + 64)

/* ---- system.c：问内核 ---- */
uint64_t trace_clock(clockid_t clock);
const char* trace_read(const char* path, char* text, size_t size);
uint64_t trace_number(const char** text);
uint32_t trace_thread_id(void);
uint32_t trace_thread_in_proc(void);

/* ---- cores.c：进程能用几个核 ---- */
uint32_t trace_millicores(void);

/* ---- settings.c：记在哪里，最多记多少 ---- */
bool trace_is_wanted(void);
uint64_t trace_limit(void);
const char* trace_folder(void);
void trace_make_folder(void);
int trace_create(const char* name);
int trace_reopen(const char* name);
bool trace_leave_note(const char* reason, pid_t pid, const char* program);
void trace_give_up(const char* reason);

/* ---- file.c：映射在内存里的记录文件 ---- */
extern struct trace_header* trace_file;
int trace_file_open(void);
uint32_t trace_file_capacity(void);
void trace_file_let_go(void);
uint32_t trace_file_extend(void);

/* ---- cells.c：分配格子，丢掉最旧的细节 ---- */
struct trace_cell* trace_cell(uint32_t index);
uint32_t trace_cell_index(const struct trace_cell* cell);
void trace_cells_reset(void);
bool trace_cells_have_spare(unsigned quarters);
struct trace_cell* trace_cell_new(void);
void trace_cell_append(struct trace_cell* cell, size_t taken, const char* text,
                       size_t length);
void trace_cell_retire(struct trace_cell* cell);
bool trace_is_worst_stall(enum trace_phase phase, uint64_t duration);
void trace_cells_saw_stall(enum trace_phase phase, struct trace_span span);

/* ---- totals.c：每个种类从头到尾的合计 ---- */

/** 一个请求是什么。 */
struct trace_description {
  uv_req_type type; /**< 它的 type */
  uintptr_t subtype; /**< 文件操作的 fs_type，或者代表一种任务的地址 */
  int fd; /**< 没有路径的文件操作所用的描述符，否则是 -1 */
  const char* text;   /**< 路径、主机名或地址 */
  const char* caller; /**< --js 记下的出处 */
};

void trace_totals_reset(void);
struct trace_cell* trace_kind_for(const struct trace_description* what);
struct trace_cell* trace_kind(uint16_t number);
void trace_count(uint16_t number, enum trace_phase phase, uint64_t duration,
                 struct trace_cell* cell);

/* ---- settle.c：把回调过的请求成批地算进合计 ---- */
void trace_settle_forget(void);
bool trace_settle_later(uint32_t index, uint64_t now);
void trace_settle(void);

/* ---- record.c：请求的一生 ---- */

/** 夹在请求里的一张条子。有了它，记录里放不下的请求也照样进得了合计。 */
struct trace_slip {
  uint64_t since;     /**< 现在的阶段从何时开始 */
  uint32_t cell;      /**< 它的格子；0 是没有 */
  uint32_t serial;    /**< 那个格子的流水号 */
  uint16_t kind;      /**< 种类的编号 */
  uint8_t phase;      /**< 现在的阶段 */
  uint8_t generation; /**< 和 fork 之前的请求区别开 */
};

/** 一个线程，采样的线程要查看它。 */
struct trace_watched {
  TRACE_OWN_LINE _Atomic uint32_t in_proc; /**< 它在 /proc 里的编号 */
  _Atomic uint32_t turn; /**< 每开始、结束一个请求都加一，所以奇数是正在执行 */
  _Atomic uint32_t cell; /**< 那个请求的格子 */
  _Atomic uint16_t kind; /**< 它的种类 */
};

/** 第 0 项是循环线程，往后是各个工作线程。 */
extern struct trace_watched trace_threads[TRACE_MAX_WORKERS + 1];

uint64_t trace_lock(void);
void trace_unlock(void);
int trace_record_open(void);
void trace_record_forget(void);
void trace_record_unrecognised(void);
bool trace_record_submit(struct trace_slip* slip,
                         const struct trace_description* what);
void trace_record_start(struct trace_slip* slip,
                        const struct trace_description* what, uint64_t now);
void trace_record_finish(struct trace_slip* slip);
void trace_record_cancel(struct trace_slip* slip);
void trace_record_callback(struct trace_slip* slip);
void trace_record_callback_over(void);

/* ---- sampler.c：线程在做什么 ---- */
void trace_start_sampler(void);

/* ---- names.c：任务叫什么 ---- */
void trace_find_node(void);
const void* trace_origin_of(const uv_work_t* req);
void trace_name_work(const uv_work_t* req, uint16_t kind);

/* ---- request.c：节点属于哪个请求 ---- */

/**
 * 请求里的条子。uv_req_t 的末尾是几个 libuv 自己不用的指针，借来放它。
 * 紧接着就是工作线程本来就要读的字段，多半在同一个缓存行里。
 */
#define TRACE_SLIP(req) ((struct trace_slip*)((uv_req_t*)(req) + 1) - 1)

_Static_assert(sizeof(struct trace_slip) <= sizeof((uv_req_t){0}.reserved),
               "条子放得下");

uv_req_t* trace_identify(struct libuv_node* node);
void trace_follow(struct libuv_node* node);
uv_req_t* trace_followed(struct libuv_node* node);
void trace_describe(const uv_req_t* req, struct trace_description* what);

/* ---- find.c：认出线程池 ---- */

/** 认出来的线程池。 */
struct trace_pool {
  _Atomic(pthread_mutex_t*) mutex; /**< 它的锁；还没认出来时是 NULL */
  struct trace_queues queues;      /**< 它的队列 */
};

extern struct trace_pool trace_pool;

void trace_saw_getenv(const char* name);
void trace_saw_mutex_init(pthread_mutex_t* mutex);
void trace_saw_thread_create(void);
void trace_saw_any_lock(const pthread_mutex_t* mutex);
bool trace_is_near_pool(const void* address);

/* ---- events.c：从加锁和放锁里看出发生了什么 ---- */
void trace_before_lock(const pthread_mutex_t* mutex);
void trace_after_lock(pthread_mutex_t* mutex);
uv_work_t* trace_before_unlock(pthread_mutex_t* mutex);
void trace_after_unlock(void);
