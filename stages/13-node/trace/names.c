/**
 * @file
 * @brief 给 uv_queue_work 的任务找名字。
 *
 * 一般的程序看 work_cb。Node 的任务共用一个 work_cb，要看请求所在的那个 C++ 对象。
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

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

/** 查过的一个地址，和文件头里的 names 一一对应。 */
struct trace_known {
  _Atomic(const void*) address; /**< 最后写入 */
  bool is_in_node;              /**< 是否在 Node 自己的代码里 */
};

/** 查过的地址。dladdr 要翻遍符号表，每个地址只查一次。 */
static struct trace_known known[TRACE_MAX_NAMES];

/** address 是否在 Node 自己的可执行文件或者库里。 */
static bool is_in_node(const void* address) {
  Dl_info place, node;
  return dladdr(address, &place) &&
         dladdr(dlsym(RTLD_DEFAULT, "node_module_register"), &node) &&
         place.dli_fbase == node.dli_fbase;
}

/** 查出 address 的来历。没有符号，就用 Node 的标签。 */
static void look_up(const void* address, const char* label,
                    struct trace_name* name) {
  Dl_info place;
  if (!dladdr(address, &place))
    return;
  const char* symbol = place.dli_sname;
  if (symbol == NULL)
    symbol = is_in_node(label) ? label : "";
  snprintf(name->file, sizeof(name->file), "%s", basename(place.dli_fname));
  snprintf(name->symbol, sizeof(name->symbol), "%s", symbol);
  name->offset = (uintptr_t)address - (uintptr_t)place.dli_fbase;
}

/**
 * address 在 names 里的下标；表满了就是 0。两个线程同时添加，不过是多占一项。
 * @context 提交请求的线程，不持锁。
 */
static unsigned index_of(const void* address, const char* label) {
  unsigned used = trace_pool.names_used;
  for (unsigned i = 1; i <= used && i < TRACE_MAX_NAMES; i++)
    if (known[i].address == address)
      return i;
  unsigned i = used < TRACE_MAX_NAMES ? ++trace_pool.names_used : used;
  if (i >= TRACE_MAX_NAMES)
    return 0;

  look_up(address, label, &trace_pool.file->names[i]);
  known[i].is_in_node = is_in_node(address);
  known[i].address = address;
  return i;
}

/**
 * 给刚提交的任务填上名字。它的回调要在本线程执行，所以请求此刻不会被释放。
 * @context 提交请求的线程，不持锁。
 */
void trace_name_work(uv_work_t* req) {
  struct trace_record* record = trace_file_at(TRACE_POSITION(req));
  if (record == NULL)
    return;

  unsigned i = index_of(__extension__(void*) req->work_cb, NULL);
  if (known[i].is_in_node) {
    struct trace_node_job* job = LIBUV_OWNER(req, struct trace_node_job, req);
    i = index_of(job->vtable, job->label);
    if (strcmp(trace_pool.file->names[i].symbol, "node_api") == 0)
      i = index_of(job->execute, NULL);
  }
  record->subtype = (uint16_t)i;
}
