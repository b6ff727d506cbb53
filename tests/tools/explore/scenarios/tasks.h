/* 场景里的任务。 */
#pragma once

#include <queue.h>
#include <scenario.h>
#include <submit.h>

struct job {
  struct uv__task task;
  struct job* needs; /* 要等这个任务执行完，自己才能执行完 */
  int runs;
  struct milestone finished;
};

static inline void await_job(struct job* job) {
  explore_await(&job->finished, "%s 执行完");
}

static inline void run_job(struct uv__task* task) {
  struct job* job = container_of(task, struct job, task);

  explore_check(++job->runs == 1, "%s 只执行一次", job);
  if (job->needs != NULL) {
    explore_say("开始执行 %s", job);
    await_job(job->needs);
  }
  explore_announce(&job->finished, "执行完 %s");
}

/* 准备好一个任务，返回可以提交的部分。 */
static inline struct uv__task* task_of(struct job* job) {
  job->task.run = run_job;
  return &job->task;
}

/* 提交一个普通任务。参数是 void*，所以也能当线程的入口。 */
static inline void post(void* job) {
  explore_check(submit(task_of(job)) == 0, "线程池接收 %s", job);
}
