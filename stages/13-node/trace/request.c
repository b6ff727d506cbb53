/**
 * @file
 * @brief 从队列里的节点找回请求，说出它是什么，再跟着它直到回调。
 */
#include <arpa/inet.h>
#include <errno.h>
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
  trace_done_cb detour;       /**< 我们换上去的 done */
  _Atomic trace_done_cb done; /**< 认出过一次，就记住它原来的 done */
};

static void call_back(uv_req_type type, struct uv__work* w, int status);

/** 一种请求的 detour。每种一个，它才知道 w 嵌在什么里面。 */
#define DETOUR(type) \
  static void detour_##type(struct uv__work* w, int status) { \
    call_back(type, w, status); \
  }

/** @cond */
DETOUR(UV_GETADDRINFO)
DETOUR(UV_GETNAMEINFO)
DETOUR(UV_WORK)
DETOUR(UV_RANDOM)
DETOUR(UV_FS)
/** @endcond */

/** 布局表里的一行。 */
#define LAYOUT(type, req_t) \
  { \
    type, offsetof(req_t, work_req), offsetof(req_t, loop), \
        .detour = detour_##type \
  }

/** 线程池的五种请求，work_req 靠后的在前。最常见的文件操作正好排第一。 */
static struct trace_layout layouts[] = {
    LAYOUT(UV_FS, uv_fs_t),
    LAYOUT(UV_RANDOM, uv_random_t),
    LAYOUT(UV_WORK, uv_work_t),
    LAYOUT(UV_GETNAMEINFO, uv_getnameinfo_t),
    LAYOUT(UV_GETADDRINFO, uv_getaddrinfo_t),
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
 * work_req 靠前的先试，就不会读到请求的外面去。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
uv_req_t* trace_identify(struct libuv_node* node) {
  struct uv__work* w = LIBUV_OWNER(node, struct uv__work, wq);
  struct trace_layout* layout = LAYOUTS_END;
  uv_req_t* req;
  while ((req = recall(node)) == NULL && layout > layouts) {
    layout--;
    if (layout->done == NULL && fits(layout, w))
      layout->done = w->done;
  }
  return req;
}

/**
 * 把认出来的请求的 done 换成我们的，就知道何时轮到它的回调。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
void trace_follow(struct libuv_node* node) {
  struct uv__work* w = LIBUV_OWNER(node, struct uv__work, wq);
  for (struct trace_layout* layout = layouts; layout < LAYOUTS_END; layout++)
    if (layout->done == w->done) {
      w->done = layout->detour;
      return;
    }
}

/**
 * node 所在的请求，如果我们跟着它；否则是 NULL。
 * @context 持有 node 所在队列的锁的线程，或者取走了它的工作线程。
 */
uv_req_t* trace_followed(struct libuv_node* node) {
  struct uv__work* w = LIBUV_OWNER(node, struct uv__work, wq);
  for (struct trace_layout* layout = layouts; layout < LAYOUTS_END; layout++)
    if (layout->detour == w->done)
      return (uv_req_t*)((char*)w - layout->work);
  return NULL;
}

/** 假设 w 嵌在这种请求里，条子在哪里。 */
static struct trace_slip* slip_in(const struct trace_layout* layout,
                                  struct uv__work* w) {
  return TRACE_SLIP((char*)w - layout->work);
}

/**
 * 记下这个时刻，换回原来的 done，再调用它。它返回时，请求可能已经释放了。
 * @context 循环线程，不持锁。
 */
static void call_back(uv_req_type type, struct uv__work* w, int status) {
  const struct trace_layout* layout = layouts;
  while (layout->type != type)
    layout++;
  /* 下一个请求多半是同一种，它的条子还在工作线程的核上，先去取。猜错了也无妨。 */
  struct libuv_node* next = LIBUV_NODE(w->wq)->next;
  __builtin_prefetch(slip_in(layout, LIBUV_OWNER(next, struct uv__work, wq)));
  trace_record_callback(slip_in(layout, w));
  w->done = layout->done;
  w->done(w, status);
  trace_record_callback_over();
}

/** 反向查询的地址，写成文字。本线程的下一次调用会盖掉它。 */
static const char* address_of(const uv_getnameinfo_t* req) {
  static TRACE_PER_THREAD char text[INET6_ADDRSTRLEN];
  const struct sockaddr_in* v4 = (const void*)&req->storage;
  const struct sockaddr_in6* v6 = (const void*)&req->storage;
  if (req->storage.ss_family == AF_INET)
    return inet_ntop(AF_INET, &v4->sin_addr, text, INET6_ADDRSTRLEN);
  return inet_ntop(AF_INET6, &v6->sin6_addr, text, INET6_ADDRSTRLEN);
}

/**
 * 说出还没开始执行的 req 是什么。
 * @context 提交它的线程，持有 libuv 的 mutex；或者取走了它的工作线程。
 */
void trace_describe(const uv_req_t* req, struct trace_description* what) {
  const char* text = NULL;
  *what = (struct trace_description){req->type, .fd = -1, .caller = ""};

  if (req->type == UV_FS) {
    const uv_fs_t* fs = (const uv_fs_t*)req;
    bool is_on_dir =
        fs->fs_type == UV_FS_READDIR || fs->fs_type == UV_FS_CLOSEDIR;
    what->subtype = (uintptr_t)fs->fs_type;
    text = fs->path;
    if (text == NULL && !is_on_dir)
      what->fd = fs->file;
  } else if (req->type == UV_WORK) {
    what->subtype = (uintptr_t)trace_origin_of((const uv_work_t*)req);
  } else if (req->type == UV_GETADDRINFO) {
    text = ((const uv_getaddrinfo_t*)req)->hostname;
  } else if (req->type == UV_GETNAMEINFO) {
    text = address_of((const uv_getnameinfo_t*)req);
  }
  what->text = text == NULL ? "" : text;
}
