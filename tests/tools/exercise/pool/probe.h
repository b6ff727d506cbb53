/* 从外面观察一个不知道设计的线程池：只看任务经历了什么，以及线程是不是都睡着。 */
#pragma once

#include <glob.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include <expect.h>
#include <post.h>
#include <queue.h>
#include <runner.h>
#include <uv.h>

/* 开始之后就停下、等着放行的任务。 */
struct probe {
  struct uv__task task;
  atomic_int runs, order, thread;
  uv_sem_t gate;
};

static atomic_int started, finished;

static inline void run_probe(struct uv__task* task) {
  struct probe* probe = container_of(task, struct probe, task);
  probe->order = started++;
  probe->thread = gettid();
  probe->runs++;
  uv_sem_wait(&probe->gate);
  finished++;
}

/* 节点里是垃圾：约定没有说它初始化过。 */
static inline struct uv__task* prepare(struct probe* probe, bool is_open) {
  memset(&probe->task, 0xa5, sizeof(probe->task));
  probe->task.run = run_probe;
  probe->runs = 0;
  assert_ok(uv_sem_init(&probe->gate, is_open));
  return &probe->task;
}

static inline void post(struct uv__task* task, enum uv__work_kind kind) {
  int err = uv__post(task, kind);
  expect(err == 0, "uv__post 返回了 %d。", err);
}

/* 一个线程让出过几次 CPU；它没有睡着就是 -1。 */
static inline long naps_of(const char* status_path) {
  char text[4096] = "";
  FILE* file = fopen(status_path, "r");
  if (file != NULL) {
    text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
    fclose(file);
  }
  const char* naps = strstr(text, "\nvoluntary_ctxt_switches:");
  if (naps == NULL || strstr(text, "\nState:\tS") == NULL)
    return -1;
  return strtol(strchr(naps, ':') + 1, NULL, 10);
}

/* 别的线程一共睡过几次；有谁醒着就是 -1。 */
static inline long naps_of_others(void) {
  char mine[64];
  glob_t threads;
  long total = 0;

  snprintf(mine, sizeof(mine), "/proc/self/task/%d/status", gettid());
  assert_ok(glob("/proc/self/task/*/status", 0, NULL, &threads));
  for (size_t i = 0; i < threads.gl_pathc && total >= 0; i++) {
    const char* path = threads.gl_pathv[i];
    long naps = strcmp(path, mine) == 0 ? 0 : naps_of(path);
    total = naps < 0 ? -1 : total + naps + 1;
  }
  globfree(&threads);
  return total;
}

/* 等到别的线程都睡着。看的时候状态还在变，所以要连续三遍都一样。此后没开始的任务就不会开始了。 */
static inline void settle(void) {
  long last = -1;
  for (int same = 0; same < 2;) {
    long now = naps_of_others();
    if (now < 0)
      sched_yield();
    same = now >= 0 && now == last ? same + 1 : 0;
    last = now;
  }
}

/* 放行 count 个任务，等线程池停下来。 */
static inline void release(struct probe* probes, int count) {
  for (int i = 0; i < count; i++)
    uv_sem_post(&probes[i].gate);
  settle();
}

/* 这些任务用到了几个不同的线程。 */
static inline int threads_used(const struct probe* probes, int count) {
  int used = 0;
  for (int i = 0; i < count; i++) {
    int first = 0;
    while (probes[first].thread != probes[i].thread)
      first++;
    used += first == i && probes[i].runs > 0;
  }
  return used;
}
