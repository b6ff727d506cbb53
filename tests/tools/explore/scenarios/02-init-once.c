#include <scenario.h>

static void start_and_count(void* unused) {
  (void)unused;
  uv__threadpool_start();
  explore_say("uv__threadpool_start 返回", NULL);
  explore_check(explore_named_threads() >= 2,
                "启动函数返回时，两个工作线程都已经跑起来了", NULL);
}

SCENARIO(start, 2, "主线程启动线程池") {
  start_and_count(NULL);
}

SCENARIO(racing_start, 2, "两个线程同时启动线程池") {
  uv_thread_t other = spawn(start_and_count, NULL);
  start_and_count(NULL);
  join(other);
  explore_settle();
  explore_check(explore_named_threads() == 2, "工作线程只创建一批", NULL);
}
