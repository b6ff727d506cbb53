/**
 * @file
 * @brief 演示共用的道具：会睡一段时间的任务，以及它们的时间线。
 */
#pragma once

#include <stdio.h>
#include <time.h>

#include <queue.h>
#include <uv.h>
#include <uv/task.h>

/** 时间线上一个字符代表的毫秒数。 */
#define MS_PER_CELL 25

/** 一个用睡眠冒充阻塞调用的任务。 */
struct nap {
  const char* name;     /**< 打印用的名字 */
  unsigned ms;          /**< 要睡多少毫秒 */
  struct uv__task task; /**< 交给线程池的部分 */
  long start;           /**< 开始执行的时刻 */
  long end;             /**< 执行完的时刻 */
  uv_sem_t finished;    /**< 执行完时加一 */
};

/** 单调时钟的读数，单位是毫秒。 */
static inline long now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/**
 * 睡一觉，记下起止时刻。
 * @context 工作线程。
 */
static inline void take_nap(struct uv__task* task) {
  struct nap* nap = container_of(task, struct nap, task);
  nap->start = now_ms();
  uv_sleep(nap->ms);
  nap->end = now_ms();
  uv_sem_post(&nap->finished);
}

/** 把 nap 准备好，返回可以提交的任务。 */
static inline struct uv__task* nap_task(struct nap* nap) {
  uv_sem_init(&nap->finished, 0);
  nap->task.run = take_nap;
  return &nap->task;
}

/** 等 count 个任务做完，以 origin 为零点，给每个任务画一行。 */
static inline void draw_timeline(struct nap* naps, int count, long origin) {
  for (struct nap* nap = naps; nap < naps + count; nap++) {
    uv_sem_wait(&nap->finished);
    long waited = nap->start - origin, total = nap->end - origin;

    printf("  %s |", nap->name);
    for (long ms = MS_PER_CELL / 2; ms < total; ms += MS_PER_CELL)
      putchar(ms < waited ? '.' : '#');
    printf("| %.1f 秒\n", (double)total / 1000);
  }
}
