/**
 * @file
 * @brief 朝向真正的 libuv 的一半：顶替 uv_queue_work，再沿 libuv 自己的路送回结果。
 *
 * 这里的 uv.h 是系统里 libuv 的。谁顶替谁，写在 exports.ld 里。
 */
#include <ctype.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <uv.h>

#include <plug/ticket.h>
#include <trace/ring.h>

int plug_queue_work(uv_loop_t* loop, uv_work_t* req, uv_work_cb work_cb,
                    uv_after_work_cb after_work_cb);
int plug_cancel(uv_req_t* req);
void plug_library_shutdown(void);

/** 请求的号牌。libuv 在每个请求里都留着几个自己不用的指针，借一个来放它。 */
#define TICKET_OF(req) (*(struct plug_ticket**)&(req)->reserved[0])

/** 真正的 libuv 里名叫 name 的函数。 */
#define IN_LIBUV(name) (__extension__(__typeof__(&name)) find_in_libuv(#name))

/** 真正的 uv_async_send。第一次提交时找到它。 */
static int (*async_send)(uv_async_t*);

/** 在 libuv 里查一个符号。libuv 也可能是随某个插件载入的，不在全局的查找顺序里。 */
static void* find_in_libuv(const char* name) {
  void* found = dlsym(RTLD_NEXT, name);
  if (found != NULL)
    return found;
  return dlsym(dlopen("libuv.so.1", RTLD_LAZY | RTLD_NOLOAD), name);
}

/** 给 uvpool 命令留一个记号。返回自己是不是第一个留下它的进程。 */
static bool leave_note(const char* name) {
  const char* folder = getenv("UVPOOL_PLUG_NOTES");
  char path[PATH_MAX];
  return folder != NULL &&
         snprintf(path, sizeof(path), "%s/%s", folder, name) > 0 &&
         mkdir(path, 0700) == 0;
}

/** 说出换不了的是哪个程序：npm 和它启动的可能是两个不同的 Node。 */
static void warn_static(void) {
  char program[PATH_MAX] = "";
  if (realpath("/proc/self/exe", program) == NULL)
    program[0] = '\0';
  for (char* c = program; *c != '\0'; c++)
    if (iscntrl((unsigned char)*c))
      *c = '?';
  fprintf(
      stderr,
      "uvpool：%s 静态链接了 libuv，换不了它的线程池；它会照常运行。\n"
      "nodejs.org 和 nvm 的 Node 都是这样。\n"
      "conda-forge 的 nodejs、Debian 自带的 nodejs 是动态链接的，可以用。\n",
      program);
}

/** 可执行文件自己带着 uv_queue_work 时，它排在我们前面，顶替不了。 */
__attribute__((constructor)) static void check_linking(void) {
  void* in_use = dlsym(RTLD_DEFAULT, "uv_queue_work");
  bool is_static = in_use != __extension__(void*) plug_queue_work &&
                   dlsym(RTLD_NEXT, "uv_queue_work") == NULL;
  if (is_static && leave_note("static"))
    warn_static();
}

/**
 * 第一次提交时的准备。
 * @context 最先提交的线程，不持锁。
 */
static void prepare(void) {
  async_send = IN_LIBUV(uv_async_send);
  leave_note("used");
}

/**
 * 把请求放进它的循环的完成队列。此后 libuv 的 uv__work_done 会调用 done。
 * @context 工作线程或循环线程，进入时不持锁。
 */
static void deliver(uv_work_t* req, void (*done)(struct uv__work*, int)) {
  uv_loop_t* loop = req->loop;
  req->work_req.done = done;

  pthread_mutex_lock(&loop->wq_mutex);
  libuv_append(LIBUV_NODE(loop->wq), LIBUV_NODE(req->work_req.wq));
  async_send(&loop->wq_async);
  pthread_mutex_unlock(&loop->wq_mutex);
}

/**
 * 注销请求，再调用它的回调。
 * @context 循环线程，不持锁。
 */
static void call_back(struct uv__work* w, int status) {
  uv_work_t* req = LIBUV_OWNER(w, uv_work_t, work_req);
  free(TICKET_OF(req));
  TICKET_OF(req) = NULL;
  w->done = NULL;
  req->loop->active_reqs.count--;
  if (req->after_work_cb != NULL)
    req->after_work_cb(req, status);
}

/**
 * 被取消的请求的 done。libuv 的哨兵是静态函数，我们拿不到，只好自己给出状态。
 * @context 循环线程，不持锁。
 */
static void call_back_cancelled(struct uv__work* w, int status) {
  (void)status;
  call_back(w, UV_ECANCELED);
}

/**
 * 执行一个请求，送回结果。
 * @context 本书线程池的工作线程，不持锁。
 */
static void plug_run(void* req) {
  uv_work_t* work = req;
  work->work_cb(work);
  deliver(work, call_back);
}

/**
 * 顶替 uv_queue_work。
 * @context 循环线程，不持锁。
 */
int plug_queue_work(uv_loop_t* loop, uv_work_t* req, uv_work_cb work_cb,
                    uv_after_work_cb after_work_cb) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (work_cb == NULL)
    return UV_EINVAL;
  pthread_once(&once, prepare);

  req->type = UV_WORK;
  req->loop = loop;
  req->work_cb = work_cb;
  req->after_work_cb = after_work_cb;
  req->work_req = (struct uv__work){.loop = loop};
  int err = plug_post(req, plug_run, &TICKET_OF(req));
  if (err == 0)
    loop->active_reqs.count++;
  return err;
}

/**
 * 顶替 uv_cancel。别的请求还在 libuv 的线程池里，仍然交给它。
 * @context 循环线程，不持锁。
 */
int plug_cancel(uv_req_t* req) {
  if (req->type != UV_WORK)
    return IN_LIBUV(uv_cancel)(req);
  if (TICKET_OF(req) == NULL) /* 和 libuv 一样，回调之前再取消一次也算成功。 */
    return ((uv_work_t*)req)->work_req.done != NULL ? 0 : UV_EBUSY;
  if (plug_claim(TICKET_OF(req)) == NULL)
    return UV_EBUSY;

  TICKET_OF(req) = NULL; /* 号牌还在排队，轮到它的工作线程会释放它。 */
  deliver((uv_work_t*)req, call_back_cancelled);
  return 0;
}

/**
 * 顶替 uv_library_shutdown。process.exit() 靠它等任务做完，然后才拆掉 OpenSSL。
 * @context 工作线程以外的线程，不持锁。
 */
void plug_library_shutdown(void) {
  plug_drain();
  IN_LIBUV(uv_library_shutdown)();
}
