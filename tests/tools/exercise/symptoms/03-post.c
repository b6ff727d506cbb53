/* 使用者的程序：一个命令行工具，启动，提交一个任务，等它做完。
 * 毛病只是偶尔出现，所以它做完就把自己重新启动，最多 RUNS 次。 */
#include <stdio.h>
#include <stdlib.h>

#include <post.h>
#include <uv.h>
#include <watchdog.h>

enum { RUNS = 3000 };

static uv_sem_t done;

static void do_the_job(struct uv__task* task) {
  (void)task;
  uv_sem_post(&done);
}

static void run_tool(void) {
  static struct uv__task task = {.run = do_the_job};
  uv_sem_init(&done, 0);
  uv__post(&task);
  uv_sem_wait(&done);
}

int main(int argc, char** argv) {
  long run = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  char next[24];

  setenv("UV_THREADPOOL_SIZE", "1", 0);
  fprintf(stderr, "\r第 %ld 次运行……", run);
  feed_watchdog();
  run_tool();
  if (run >= RUNS) {
    fputs("每一次都做完了。\n", stderr);
    return 0;
  }
  snprintf(next, sizeof(next), "%ld", run + 1);
  execl(argv[0], argv[0], next, NULL);
  perror(argv[0]);
  return 1;
}
