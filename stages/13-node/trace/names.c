/**
 * @file
 * @brief 给 uv_queue_work 的任务找名字。
 *
 * 一般的程序看 work_cb。Node 的任务共用一个 work_cb，要看请求所在的那个 C++ 对象。
 */
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include <trace/tracer.h>

/** Node 的 ThreadPoolWork 对象。最后三个字段只有 Node-API 插件的任务才有。 */
struct trace_node_job {
  const void* vtable;  /**< 虚表，它的符号里有类的名字 */
  void* env;           /**< 所属的 Environment */
  uv_work_t req;       /**< 请求 */
  const char* label;   /**< "crypto"、"zlib"、"node_api" 等 */
  void* addon_env;     /**< 插件的 napi_env */
  void* data;          /**< 插件的数据 */
  const void* execute; /**< 插件里干活的函数 */
};

/** 一段地址。 */
struct trace_range {
  uintptr_t begin; /**< 开头 */
  uintptr_t end;   /**< 结尾 */
};

/** Node 自己的可执行文件或者库在哪里。线程池启动之后只读。 */
static struct trace_range node;

/** 哪些种类已经有人去查名字了。dladdr 要翻遍符号表，每种只查一次。 */
static atomic_bool is_named[TRACE_MAX_KINDS];

/** address 在这个模块里，就记下它是 Node。 */
static int find_module(struct dl_phdr_info* module, size_t size,
                       void* address) {
  uintptr_t begin = UINTPTR_MAX, end = 0;
  (void)size;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr)* segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD)
      continue;
    begin = MIN(begin, module->dlpi_addr + segment->p_vaddr);
    end = MAX(end, module->dlpi_addr + segment->p_vaddr + segment->p_memsz);
  }
  if ((uintptr_t)address < begin || (uintptr_t)address >= end)
    return 0;
  node.begin = begin;
  node.end = end;
  return 1;
}

/**
 * 看看进程里有没有 Node，在哪里。
 * @context 启动线程池的线程，不持锁；工作线程还不存在。
 */
void trace_find_node(void) {
  for (int i = 0; i < TRACE_MAX_KINDS; i++)
    is_named[i] = false;
  void* function = dlsym(RTLD_DEFAULT, "node_module_register");
  if (function != NULL)
    dl_iterate_phdr(find_module, function);
  else
    dlerror(); /* 别把这次失败留给程序。 */
}

/** address 是否在 Node 自己的可执行文件或者库里。 */
static bool is_in_node(const void* address) {
  return (uintptr_t)address >= node.begin && (uintptr_t)address < node.end;
}

/** req 所在的 Node 对象；它不是 Node 的任务就是 NULL。 */
static const struct trace_node_job* job_of(const uv_work_t* req) {
  if (!is_in_node(__extension__(void*) req->work_cb))
    return NULL;
  return LIBUV_OWNER(req, struct trace_node_job, req);
}

/** Node 给任务的标签；没有就是空串。 */
static const char* label_of(const struct trace_node_job* job) {
  return job != NULL && is_in_node(job->label) ? job->label : "";
}

/**
 * 代表这种任务的一个地址：干活的函数，或者 Node 的对象的虚表。
 * @context 任何线程，可以持锁：这里只读内存。
 */
const void* trace_origin_of(const uv_work_t* req) {
  const struct trace_node_job* job = job_of(req);
  if (job == NULL)
    return __extension__(void*) req->work_cb;
  return strcmp(label_of(job), "node_api") == 0 ? job->execute : job->vtable;
}

/**
 * 给刚提交的任务的种类填上名字。它的回调要在本线程执行，所以请求此刻不会被释放。
 * @context 提交请求的线程，不持锁。
 */
void trace_name_work(const uv_work_t* req, uint16_t kind) {
  Dl_info place;
  if (kind >= TRACE_MAX_WORKS || atomic_exchange(&is_named[kind], true))
    return;
  const void* origin = trace_origin_of(req);
  if (!dladdr(origin, &place))
    return;
  const char* slash = strrchr(place.dli_fname, '/');
  const char* symbol = place.dli_sname;
  if (symbol == NULL)
    symbol = is_in_node(origin) ? label_of(job_of(req)) : "";

  char name[512];
  int length = snprintf(name, sizeof(name), "%.100s%c%.400s",
                        slash == NULL ? place.dli_fname : slash + 1, 0, symbol);
  trace_lock();
  struct trace_cell* cell = trace_kind(kind);
  cell->kind.offset = (uintptr_t)origin - (uintptr_t)place.dli_fbase;
  trace_cell_append(cell, sizeof(cell->kind), name, (size_t)length);
  trace_unlock();
}
