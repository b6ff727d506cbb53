/* 使用者的程序：work_cb 一边做，一边用一个 async 句柄报告进度。 */
#include <stdatomic.h>
#include <stdio.h>

#include <uv.h>
#include <watchdog.h>

static uv_loop_t loop;
static uv_async_t progress;
static atomic_int percent;

static void show_progress(uv_async_t* handle) {
  (void)handle;
  fprintf(stderr, "进度 %d%%\n", percent);
  feed_watchdog();
}

static void work(uv_work_t* req) {
  (void)req;
  for (int quarter = 1; quarter <= 3; quarter++) {
    percent = quarter * 25;
    uv_async_send(&progress);
    uv_sleep(100);
  }
  fputs("work_cb 执行完了\n", stderr);
}

static void after_work(uv_work_t* req, int status) {
  (void)req;
  fprintf(stderr, "after_work_cb 来了，状态是 %d\n", status);
  uv_close((uv_handle_t*)&progress, NULL);
}

int main(void) {
  static uv_work_t req;
  uv_loop_init(&loop);
  uv_async_init(&loop, &progress, show_progress);
  uv_queue_work(&loop, &req, work, after_work);
  feed_watchdog();
  uv_run(&loop, UV_RUN_DEFAULT);
  return uv_loop_close(&loop);
}
