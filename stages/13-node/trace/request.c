/**
 * @file
 * @brief 从队列里的节点找回请求，记下它是什么。
 */
#include <arpa/inet.h>
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <trace/tracer.h>

/** uv__work 的 done 回调。 */
typedef void (*trace_done_cb)(struct uv__work* w, int status);

/** 一种请求的布局。 */
struct trace_layout {
  uv_req_type type;           /**< 它的 type */
  size_t work;                /**< work_req 离开头多远 */
  size_t loop;                /**< loop 离开头多远 */
  _Atomic trace_done_cb done; /**< 认出过一次，就记住它的 done */
};

/** 布局表里的一行。 */
#define LAYOUT(type, req_t) \
  { type, .work = offsetof(req_t, work_req), .loop = offsetof(req_t, loop) }

/** 线程池的五种请求。work_req 靠前的先试，就不会读到请求的外面去。 */
static struct trace_layout layouts[] = {
    LAYOUT(UV_GETADDRINFO, uv_getaddrinfo_t),
    LAYOUT(UV_GETNAMEINFO, uv_getnameinfo_t),
    LAYOUT(UV_WORK, uv_work_t),
    LAYOUT(UV_RANDOM, uv_random_t),
    LAYOUT(UV_FS, uv_fs_t),
};

/** layouts 的末尾。 */
#define LAYOUTS_END (layouts + sizeof(layouts) / sizeof(layouts[0]))

/** 让内核替我们读一下：它先读信号掩码，再发现 -1 无效，所以什么也不会改变。 */
static bool is_readable(const void* address) {
  int saved = errno;
  syscall(SYS_rt_sigprocmask, -1, address, NULL, _NSIG / 8);
  bool is_fault = errno == EFAULT;
  errno = saved;
  return !is_fault;
}

/** 假设 w 嵌在这种请求里，请求的 type 和 loop 对不对得上。 */
static bool fits(const struct trace_layout* layout, const struct uv__work* w) {
  const char* start = (const char*)w - layout->work;
  return w->loop != NULL && is_readable(start) &&
         ((const uv_req_t*)start)->type == layout->type &&
         *(uv_loop_t* const*)(start + layout->loop) == w->loop;
}

/** node 所在的请求，如果以前见过这一种。每种请求有自己的 done，不会认错。 */
static uv_req_t* recall(struct libuv_node* node) {
  struct uv__work* w = LIBUV_OWNER(node, struct uv__work, wq);
  for (struct trace_layout* layout = layouts; layout < LAYOUTS_END; layout++)
    if (w->done != NULL && layout->done == w->done)
      return (uv_req_t*)((char*)w - layout->work);
  return NULL;
}

/**
 * node 所在的请求；认不出就是 NULL。见过的种类不再试，免得被内存里的残留骗了。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
uv_req_t* trace_identify(struct libuv_node* node) {
  struct uv__work* w = LIBUV_OWNER(node, struct uv__work, wq);
  for (struct trace_layout* layout = layouts; layout < LAYOUTS_END; layout++) {
    if (recall(node) != NULL)
      break;
    if (layout->done == NULL && fits(layout, w))
      layout->done = w->done;
  }
  return recall(node);
}

/**
 * node 的记录；没有记下来就是 NULL。
 * @context 任何线程，持有 node 所在队列的锁。
 */
struct trace_record* trace_record_of(struct libuv_node* node) {
  uv_req_t* req = recall(node);
  return req == NULL ? NULL : trace_file_at(TRACE_POSITION(req));
}

/** 反向查询的地址，写成文字。 */
static const char* address_of(const uv_getnameinfo_t* req, char* text) {
  const struct sockaddr_in* v4 = (const void*)&req->storage;
  const struct sockaddr_in6* v6 = (const void*)&req->storage;
  if (req->storage.ss_family == AF_INET)
    return inet_ntop(AF_INET, &v4->sin_addr, text, INET6_ADDRSTRLEN);
  return inet_ntop(AF_INET6, &v6->sin6_addr, text, INET6_ADDRSTRLEN);
}

/**
 * 给刚提交的请求添一条记录。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
void trace_describe(uv_req_t* req) {
  struct trace_record record = {trace_now(), .type = req->type, .fd = -1};
  char address[INET6_ADDRSTRLEN];
  const char* text = NULL;

  if (req->type == UV_FS) {
    const uv_fs_t* fs = (uv_fs_t*)req;
    bool is_on_dir =
        fs->fs_type == UV_FS_READDIR || fs->fs_type == UV_FS_CLOSEDIR;
    record.subtype = (uint16_t)fs->fs_type;
    text = fs->path;
    if (text == NULL && !is_on_dir)
      record.fd = fs->file;
  } else if (req->type == UV_GETADDRINFO) {
    text = ((uv_getaddrinfo_t*)req)->hostname;
  } else if (req->type == UV_GETNAMEINFO) {
    text = address_of((uv_getnameinfo_t*)req, address);
  }
  record.length = text == NULL ? 0 : (uint16_t)strnlen(text, PATH_MAX);
  TRACE_POSITION(req) = (uintptr_t)trace_file_append(&record, text);
}
