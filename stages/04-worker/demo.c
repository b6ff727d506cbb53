/**
 * @file
 * @brief 演示：任务能同时执行了，但几个慢任务就能占满线程池。
 */
#include <stdio.h>

#include <demo_timeline.h>
#include <fatal.h>
#include <pool.h>
#include <post.h>

/** 依次提交 count 个任务，画出它们的时间线。 */
static void run_naps(struct nap* naps, int count) {
  long origin = now_ms();
  for (int i = 0; i < count; i++)
    uv__check(uv__post(nap_task(&naps[i])), "uv__post");
  draw_timeline(naps, count, origin);
}

/** 演示的入口。 */
int main(void) {
  puts("提交四个任务，各需 0.1 秒（. 是等待，# 是执行）：");
  struct nap equal[4] = {{.name = "A", .ms = 100},
                         {.name = "B", .ms = 100},
                         {.name = "C", .ms = 100},
                         {.name = "D", .ms = 100}};
  run_naps(equal, 4);

  puts("\n先提交四个 0.5 秒的慢任务，再提交一个 0.1 秒的快任务：");
  struct nap mixed[5] = {{.name = "慢 1", .ms = 500},
                         {.name = "慢 2", .ms = 500},
                         {.name = "慢 3", .ms = 500},
                         {.name = "慢 4", .ms = 500},
                         {.name = "快 1", .ms = 100}};
  run_naps(mixed, 5);

  uv__threadpool_cleanup();
  int err = uv__post(nap_task(&equal[0]));
  printf("\n关闭线程池之后再提交：%s\n",
         err == UV_EINVAL ? "UV_EINVAL" : "没有被拒绝");

  puts("\n任务能同时执行了。可是慢任务一旦占满线程，快任务就只能干等。");
  return 0;
}
