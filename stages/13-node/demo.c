/**
 * @file
 * @brief 演示：一次 stat 排在八个计算任务后面。它链接真正的 libuv，对跟踪一无所知。
 */
#include <stdio.h>
#include <time.h>

#include <uv.h>

void hash_password(uv_work_t* req);

/** 提交 stat 的时刻。 */
static uint64_t asked_at;

/** 假装在算哈希：用掉 50 毫秒的 CPU。不加 static，跟踪器才查得到它的名字。 */
void hash_password(uv_work_t* req) {
  struct timespec start, now;
  (void)req;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  while (difftime(now.tv_sec, start.tv_sec) * 1e9 <
         50e6 - (double)(now.tv_nsec - start.tv_nsec));
}

/** stat 的回调：报告等了多久。 */
static void on_stat(uv_fs_t* req) {
  printf("提交八个计算任务之后，一次 stat 用了 %.1f 毫秒。\n",
         (double)(uv_hrtime() - asked_at) / 1e6);
  uv_fs_req_cleanup(req);
}

/** 演示的入口。 */
int main(void) {
  uv_loop_t* loop = uv_default_loop();
  uv_work_t hashes[8];
  uv_fs_t stat;

  for (int i = 0; i < 8; i++)
    uv_queue_work(loop, &hashes[i], hash_password, NULL);
  asked_at = uv_hrtime();
  uv_fs_stat(loop, &stat, "/", on_stat);
  return uv_run(loop, UV_RUN_DEFAULT);
}
