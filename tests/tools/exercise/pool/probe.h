/* 从外面观察一个不知道设计的线程池：只看任务经历了什么，以及线程是不是都睡着。 */
#pragma once

#include <stdatomic.h>

#include <../tools/settle.h>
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
