/* 使用者的程序：一个服务。每个请求先查询一次域名，再读写两个文件。 */
#include <stdio.h>

#include <post.h>
#include <uv.h>
#include <watchdog.h>

enum { REQUESTS = 20 };

static uv_sem_t done;

static void pretend_to_work(struct uv__task* task) {
  (void)task;
  uv_sleep(5);
  uv_sem_post(&done);
}

static void perform(const char* name, enum uv__work_kind kind) {
  static struct uv__task task = {.run = pretend_to_work};
  fprintf(stderr, "  %s……", name);
  feed_watchdog();
  uv__post(&task, kind);
  uv_sem_wait(&done);
  fputs("好了", stderr);
}

int main(void) {
  uv_sem_init(&done, 0);
  for (int i = 1; i <= REQUESTS; i++) {
    fprintf(stderr, "请求 %2d：", i);
    perform("查询域名", UV__WORK_SLOW_IO);
    perform("读文件", UV__WORK_FAST_IO);
    perform("写文件", UV__WORK_FAST_IO);
    fputc('\n', stderr);
  }
}
