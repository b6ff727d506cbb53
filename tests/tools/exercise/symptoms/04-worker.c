/* 使用者的程序：每一行日志是一个任务；退出之前关闭线程池。 */
#include <stdatomic.h>
#include <stdio.h>

#include <pool.h>
#include <post.h>

enum { LINES = 20 };

static struct uv__task lines[LINES];
static atomic_int written;

static void write_line(struct uv__task* line) {
  uv_sleep(50); /* 磁盘很忙。 */
  printf("日志的第 %d 行\n", (int)(line - lines) + 1);
  written++;
}

int main(void) {
  int accepted = 0;
  for (int i = 0; i < LINES; i++) {
    lines[i].run = write_line;
    accepted += uv__post(&lines[i]) == 0;
    uv_sleep(5); /* 主线程做自己的事。 */
  }
  uv__threadpool_cleanup();
  printf("线程池接收了 %d 行，写出了 %d 行。\n", accepted, written);
  return written != accepted;
}
