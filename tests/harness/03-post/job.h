/* 听测试指挥的任务：它报告自己的进展，还可以停在半路等放行。 */
#pragma once

#include <stdatomic.h>

#include <uv.h>
#include <uv/task.h>

struct job {
  struct uv__task task;
  atomic_int runs;    /* 开始执行的次数 */
  int order;          /* 在所有 job 里第几个开始，从 0 数起 */
  uv_thread_t thread; /* 执行它的线程 */
  uv_sem_t started, gate, finished;
};

/* 准备一个一开始就能做完的任务。 */
struct uv__task* quick(struct job* job);

/* 准备一个开始之后要等 release 的任务。 */
struct uv__task* gated(struct job* job);

void await_start(struct job* job);
void await_finish(struct job* job);

/* 放行，并等它做完。 */
void release(struct job* job);

/* 提交 count 个 gated 任务并等它们都开始，也就是占住 count 个工作线程。 */
void occupy(struct job* jobs, int count);
