/**
 * @file
 * @brief 演示：八个线程抢着启动线程池，再看看内核里多了几个线程。
 */
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fatal.h>
#include <pool.h>
#include <uv.h>

/** 抢着启动线程池的线程数。 */
#define RACERS 8

/** 从 /proc 里一个线程的 stat 文件读出状态字母；不是工作线程则返回 0。 */
static int worker_state(const char* path) {
  char state = 0;
  FILE* file = fopen(path, "r");
  if (file == NULL)
    return 0;
  int matched = fscanf(file, "%*s (libuv-worker) %c", &state);
  fclose(file);
  return matched == 1 ? state : 0;
}

/** 问内核：这个进程有几个工作线程，其中几个在睡觉。 */
static void report(const char* moment) {
  int workers = 0, sleeping = 0;
  glob_t threads = {0};

  uv_sleep(100); /* 报到和睡下之间还有几条指令，等它们走完。 */
  glob("/proc/self/task/*/stat", 0, NULL, &threads);
  for (size_t i = 0; i < threads.gl_pathc; i++) {
    int state = worker_state(threads.gl_pathv[i]);
    workers += state != 0;
    sleeping += state == 'S';
  }
  globfree(&threads);
  printf("%s：%d 个工作线程，%d 个在睡觉\n", moment, workers, sleeping);
  fflush(stdout);
}

/** 等发令枪一响，就去启动线程池。 */
static void racer(void* starting_gun) {
  uv_sem_wait(starting_gun);
  uv__threadpool_start();
}

/** 让 RACERS 个线程几乎同时调用 uv__threadpool_start。 */
static void race_to_start(void) {
  uv_thread_t racers[RACERS];
  uv_sem_t starting_gun;

  uv_sem_init(&starting_gun, 0);
  for (int i = 0; i < RACERS; i++)
    uv__check(uv_thread_create(&racers[i], racer, &starting_gun),
              "uv_thread_create");
  for (int i = 0; i < RACERS; i++)
    uv_sem_post(&starting_gun);
  for (int i = 0; i < RACERS; i++)
    uv_thread_join(&racers[i]);
  uv_sem_destroy(&starting_gun);
}

/** 演示的入口。 */
int main(void) {
  report("程序刚开始");
  race_to_start();
  report("八个线程同时要求启动之后");

  if (fork() == 0) {
    report("fork 出的子进程里");
    uv__threadpool_start();
    report("子进程也要求启动之后");
    _exit(0);
  }
  wait(NULL);

  puts("\n线程有了，可是没有人叫得醒它们。");
  return 0;
}
