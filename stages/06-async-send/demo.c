/**
 * @file
 * @brief 演示：分五段，从唤醒一个循环到两个循环共用线程池。
 *
 * 只用到公开接口。不带参数时五段都运行，带一个序号时只运行那一段。
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <uv.h>

/** 这个演示固定使用的线程数。 */
#define WORKERS 4

/** 批量发送或提交的次数。 */
#define BATCH 1000

static _Thread_local const char* who = "工作线程"; /**< 当前线程的称呼 */
static _Thread_local int callbacks; /**< 当前线程执行过的回调数 */
static uv_sem_t entered;            /**< 有请求进了 hold_worker */
static uv_sem_t gate;               /**< 放 hold_worker 返回 */

/** 调用失败就说明原因并退出。 */
static void must(int err) {
  if (err != 0) {
    fprintf(stderr, "演示无法继续：%s\n", uv_strerror(err));
    exit(1);
  }
}

/** 打印一句话，注明是哪个线程说的。 */
static void say(const char* text) {
  printf("  [%s] %s\n", who, text);
}

/** 收到通知，关闭句柄。 */
static void on_wake(uv_async_t* handle) {
  say("醒了，执行回调");
  uv_close((uv_handle_t*)handle, NULL);
}

/** 过一会儿再发通知。 */
static void wake_later(void* handle) {
  who = "另一个线程";
  uv_sleep(100);
  say("uv_async_send");
  uv_async_send(handle);
}

/** 第 1 段：另一个线程叫醒睡在 epoll 里的循环。 */
static void show_wakeup(uv_loop_t* loop) {
  uv_async_t handle;
  uv_thread_t sender;

  must(uv_async_init(loop, &handle, on_wake));
  say("即将进入 uv_run，没有事件就睡");
  must(uv_thread_create(&sender, wake_later, &handle));
  uv_run(loop, UV_RUN_DEFAULT);
  uv_thread_join(&sender);
}

/** 数一次 async 回调。 */
static void count_async(uv_async_t* handle) {
  (void)handle;
  callbacks++;
}

/** 第 2 段：循环还没来得及处理的通知会合并。 */
static void show_coalescing(uv_loop_t* loop) {
  uv_async_t handle;

  must(uv_async_init(loop, &handle, count_async));
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < BATCH; i++)
      uv_async_send(&handle);
    uv_run(loop, UV_RUN_NOWAIT);
    printf("  发送 %d 次，循环转一轮：累计 %d 次回调\n", BATCH, callbacks);
  }
  uv_close((uv_handle_t*)&handle, NULL);
  uv_run(loop, UV_RUN_DEFAULT);
}

/** 打印循环此刻是否存活，以及能否关闭。 */
static void try_close(uv_loop_t* loop, const char* after) {
  int alive = uv_loop_alive(loop);
  int err = uv_loop_close(loop);
  printf("  %-13s 之后：uv_loop_alive = %d，uv_loop_close = %s\n", after, alive,
         err == 0 ? "0" : uv_err_name(err));
}

/** 第 3 段：循环什么时候存活，什么时候才能关闭。 */
static void show_closing(uv_loop_t* loop) {
  uv_async_t handle;

  must(uv_async_init(loop, &handle, NULL));
  try_close(loop, "uv_async_init");
  uv_unref((uv_handle_t*)&handle);
  try_close(loop, "uv_unref");
  uv_close((uv_handle_t*)&handle, NULL);
  try_close(loop, "uv_close");
  uv_run(loop, UV_RUN_DEFAULT);
  try_close(loop, "uv_run");
}

/** 什么也不做的请求。 */
static void do_nothing(uv_work_t* req) {
  (void)req;
}

/** 占住一个工作线程，直到 gate 放行。 */
static void hold_worker(uv_work_t* req) {
  (void)req;
  uv_sem_post(&entered);
  uv_sem_wait(&gate);
}

/** 数一次完成回调。 */
static void count_done(uv_work_t* req, int status) {
  (void)req;
  callbacks += status == 0;
}

/** 第 4 段：一千个请求做完，循环只醒一次。 */
static void show_batch(uv_loop_t* loop) {
  static uv_work_t reqs[BATCH], holders[WORKERS];

  for (int i = 0; i < BATCH; i++)
    must(uv_queue_work(loop, &reqs[i], do_nothing, count_done));
  /* 每个线程都被排在最后的请求占住时，前面的请求一定都做完了。 */
  for (int i = 0; i < WORKERS; i++)
    must(uv_queue_work(loop, &holders[i], hold_worker, NULL));
  for (int i = 0; i < WORKERS; i++)
    uv_sem_wait(&entered);

  printf("  %d 个请求都做完了，循环还没运行：%d 次回调\n", BATCH, callbacks);
  uv_run(loop, UV_RUN_ONCE);
  printf("  循环醒来一次之后：%d 次回调\n", callbacks);

  for (int i = 0; i < WORKERS; i++)
    uv_sem_post(&gate);
  uv_run(loop, UV_RUN_DEFAULT);
}

/** 记下请求是在哪种线程里执行的。 */
static void note_thread(uv_work_t* req) {
  req->data = (void*)who;
}

/** 报告请求在哪里执行，又在哪里回调。 */
static void report_threads(uv_work_t* req, int status) {
  must(status);
  printf("  提交给%s的请求：在%s执行，在%s回调\n", (const char*)req->loop->data,
         (const char*)req->data, who);
}

/** 在当前线程里运行名叫 name 的循环，处理一个请求。 */
static void serve_one(uv_loop_t* loop, const char* name) {
  uv_work_t req;
  loop->data = (void*)name;
  must(uv_queue_work(loop, &req, note_thread, report_threads));
  uv_run(loop, UV_RUN_DEFAULT);
}

/** 另一个线程，带着它自己的循环。 */
static void second_loop(void* unused) {
  uv_loop_t loop;
  (void)unused;
  who = "另一个线程";
  must(uv_loop_init(&loop));
  serve_one(&loop, "乙循环");
  must(uv_loop_close(&loop));
}

/** 第 5 段：两个循环共用一个线程池，结果各回各家。 */
static void show_two_loops(uv_loop_t* loop) {
  uv_thread_t thread;
  serve_one(loop, "甲循环");
  must(uv_thread_create(&thread, second_loop, NULL));
  uv_thread_join(&thread);
}

/** 演示的一段。 */
struct part {
  const char* number;            /**< 在命令行上选它用的序号 */
  const char* title;             /**< 标题 */
  void (*show)(uv_loop_t* loop); /**< 内容 */
};

/** 演示的各段。 */
static const struct part parts[] = {
    {"1", "唤醒循环", show_wakeup},
    {"2", "通知会合并", show_coalescing},
    {"3", "存活与关闭", show_closing},
    {"4", "一千个结果，一次唤醒", show_batch},
    {"5", "两个循环，一个线程池", show_two_loops},
};

/** 运行序号是 choice 的那一段，choice 是 NULL 则全部运行。返回运行了几段。 */
static int run_parts(const char* choice) {
  int shown = 0;
  for (size_t i = 0; i < sizeof(parts) / sizeof(parts[0]); i++) {
    if (choice != NULL && strcmp(choice, parts[i].number) != 0)
      continue;
    uv_loop_t* loop = uv_default_loop();
    must(loop == NULL ? UV_EMFILE : 0);
    printf("%s%s. %s\n", shown++ ? "\n" : "", parts[i].number, parts[i].title);
    callbacks = 0;
    parts[i].show(loop);
  }
  return shown;
}

/** 演示的入口。 */
int main(int argc, char** argv) {
  who = "主线程";
  setenv("UV_THREADPOOL_SIZE", "4", 1); /* 第 4 段要恰好占住每个线程。 */
  uv_sem_init(&entered, 0);
  uv_sem_init(&gate, 0);

  if (run_parts(argv[1]) == 0) {
    fprintf(stderr, "没有第“%s”段，序号是 1 到 5。\n", argv[1]);
    return 2;
  }
  if (argc == 1)
    puts("\n结果回得来了。可是请求一旦提交，哪怕还在排队，也收不回来。");
  return 0;
}
