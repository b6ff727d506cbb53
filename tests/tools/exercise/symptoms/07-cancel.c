/* 使用者的程序：高峰期的服务。请求一批一批地来，每个客户端都是刚连上就断开。 */
#include <stdio.h>
#include <unistd.h>

#include <uv.h>
#include <watchdog.h>

enum { BATCHES = 2000, CLIENTS = 2000 };

static uv_loop_t loop;
static uv_work_t requests[CLIENTS];

static void serve(uv_work_t* req) {
  (void)req;
  usleep(10); /* 读一个小文件。 */
}

int main(void) {
  int cancelled = 0;

  uv_loop_init(&loop);
  fputs("高峰期开始了……\n", stderr);
  for (int batch = 0; batch < BATCHES; batch++) {
    feed_watchdog();
    for (int i = 0; i < CLIENTS; i++)
      uv_queue_work(&loop, &requests[i], serve, NULL);
    for (int i = 0; i < CLIENTS; i++)
      cancelled += uv_cancel((uv_req_t*)&requests[i]) == 0;
    uv_run(&loop, UV_RUN_DEFAULT);
  }
  fprintf(stderr, "%d 个请求都有了结果，其中 %d 个被取消。\n",
          BATCHES * CLIENTS, cancelled);
}
