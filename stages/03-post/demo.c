/**
 * @file
 * @brief 演示：提交任务能唤醒线程，但四个任务只能一个接一个地执行。
 */
#include <stdio.h>

#include <demo_timeline.h>
#include <fatal.h>
#include <pool.h>
#include <post.h>

/**
 * 等线程池安静下来，打印空闲线程数。
 * @context 主线程，不持锁。
 */
static void report_idle(const char* moment) {
  uv_sleep(100);
  uv_mutex_lock(&uv__pool.mutex);
  printf("  %s：idle_threads = %u\n", moment, uv__pool.idle_threads);
  uv_mutex_unlock(&uv__pool.mutex);
}

/**
 * 在任务里面看一眼空闲线程数。
 * @context 工作线程，持有 mutex：这个阶段的任务是在锁里执行的。
 */
static void peek(struct uv__task* task) {
  (void)task;
  printf("  任务执行时：idle_threads = %u\n", uv__pool.idle_threads);
}

/** 演示的入口。 */
int main(void) {
  puts("提交一个任务：");
  struct uv__task task = {.run = peek};
  uv__threadpool_start();
  report_idle("提交之前");
  uv__check(uv__post(&task), "uv__post");
  report_idle("执行之后");

  puts("\n提交四个任务，各需 0.1 秒（. 是等待，# 是执行）：");
  struct nap naps[4] = {{.name = "A", .ms = 100},
                        {.name = "B", .ms = 100},
                        {.name = "C", .ms = 100},
                        {.name = "D", .ms = 100}};
  long origin = now_ms();
  for (int i = 0; i < 4; i++)
    uv__check(uv__post(nap_task(&naps[i])), "uv__post");
  draw_timeline(naps, 4, origin);

  printf("\n明明有 %u 个线程，任务却是一个接一个执行的。\n", uv__pool.nthreads);
  return 0;
}
