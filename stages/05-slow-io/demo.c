/**
 * @file
 * @brief 演示：慢任务最多占一半线程，快任务超了过去；但没有人通知提交者。
 */
#include <stdio.h>

#include <demo_timeline.h>
#include <fatal.h>
#include <post.h>

/** 演示的入口。 */
int main(void) {
  puts("先提交四个 0.5 秒的慢任务，再提交一个 0.1 秒的快任务：");
  struct nap naps[5] = {{.name = "慢 1", .ms = 500},
                        {.name = "慢 2", .ms = 500},
                        {.name = "慢 3", .ms = 500},
                        {.name = "慢 4", .ms = 500},
                        {.name = "快 1", .ms = 100}};
  long origin = now_ms();
  for (int i = 0; i < 4; i++)
    uv__check(uv__post(nap_task(&naps[i]), UV__WORK_SLOW_IO), "uv__post");
  uv__check(uv__post(nap_task(&naps[4]), UV__WORK_FAST_IO), "uv__post");
  draw_timeline(naps, 5, origin);

  printf("\n快任务在 %.1f 秒做完；主线程挨个等信号量，到 %.1f 秒才知道。\n",
         (double)(naps[4].end - origin) / 1000,
         (double)(now_ms() - origin) / 1000);
  puts("线程池只管执行，不管通知。");
  return 0;
}
