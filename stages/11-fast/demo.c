/**
 * @file
 * @brief 演示：让空任务在循环和线程池之间来回跑，数一数线程切换了多少次。
 *
 * 只用到公开接口，所以也能链接上一个阶段的库。命令行参数是打印时用的标题。
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include <uv.h>

/** 最多同时有几个请求在途。 */
#define MAX_IN_FLIGHT 64

/** 每种节奏跑多少毫秒。 */
#define DURATION_MS 300

static uint64_t deadline; /**< 过了这个时刻就不再提交 */
static long delivered;    /**< 已经交付的请求数 */

/** 进程里所有的线程至今被换下 CPU 的次数。 */
static long context_switches(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

/**
 * 什么也不做：量到的时间就全是线程池自己的开销。
 * @context 工作线程，不持锁。
 */
static void do_nothing(uv_work_t* req) {
  (void)req;
}

/** 提交请求，失败就退出。 */
static void submit(uv_work_t* req, uv_after_work_cb after_work) {
  int err = uv_queue_work(uv_default_loop(), req, do_nothing, after_work);
  if (err != 0) {
    fprintf(stderr, "提交失败：%s\n", uv_strerror(err));
    exit(1);
  }
}

/**
 * 时间没到，就把刚回来的请求再送出去。
 * @context 循环线程，不持锁。
 */
static void count_and_resubmit(uv_work_t* req, int status) {
  (void)status;
  delivered++;
  if (uv_now(req->loop) < deadline)
    submit(req, count_and_resubmit);
}

/** 保持 in_flight 个请求在途，跑一阵，打印成绩。 */
static void measure(int in_flight) {
  static uv_work_t requests[MAX_IN_FLIGHT];
  long switches = context_switches();
  uint64_t start = uv_hrtime();

  delivered = 0;
  deadline = start / 1000000 + DURATION_MS;
  for (int i = 0; i < in_flight; i++)
    submit(&requests[i], count_and_resubmit);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);

  printf("  %2d 个在途：每个任务 %5.2f 微秒，每千个任务切换线程 %4ld 次\n",
         in_flight, (double)(uv_hrtime() - start) / 1e3 / (double)delivered,
         (context_switches() - switches) * 1000 / delivered);
}

/** 演示的入口。 */
int main(int argc, char** argv) {
  printf("%s，空任务：\n", argc > 1 ? argv[1] : "第 11 阶段");
  measure(1);
  measure(MAX_IN_FLIGHT);
  return uv_loop_close(uv_default_loop()) != 0;
}
