/* plots.py 生成的场景由这些动作拼成。 */
#pragma once

#include <post.h>
#include <scenario.h>

struct job {
  struct uv__task task;
  enum uv__work_kind kind;
  bool is_held; /* 开始之后就停下，等着放行 */
  bool is_accepted, is_started, is_finished;
  struct milestone gate;
};

static struct job A, B = {.kind = UV__WORK_FAST_IO}, C, first, late;
static struct job S1 = {.kind = UV__WORK_SLOW_IO};
static struct job S2 = {.kind = UV__WORK_SLOW_IO};
static struct job S3 = {.kind = UV__WORK_SLOW_IO};

/* 同一类的任务按提交的顺序排列。 */
enum { JOBS_PER_KIND = 3 };
static struct job* const plain_jobs[JOBS_PER_KIND] = {&A, &B, &C};
static struct job* const slow_jobs[JOBS_PER_KIND] = {&S1, &S2, &S3};

static inline void run_job(struct uv__task* task) {
  struct job* job = container_of(task, struct job, task);

  explore_check(!job->is_started, "%s 只执行一次", job);
  job->is_started = true;
  if (job->is_held) {
    explore_say("开始执行 %s", job);
    explore_await(&job->gate, "%s 被放行");
  }
  job->is_finished = true;
  explore_say("执行完 %s", job);
}

/* 参数是 void*，所以也能当线程的入口。 */
static inline void try_post(void* argument) {
  struct job* job = argument;
  job->task.run = run_job;
  job->is_accepted = uv__post(&job->task, job->kind) == 0;
}

static inline void post(struct job* job) {
  try_post(job);
  explore_check(job->is_accepted, "线程池接收 %s", job);
}

static inline void post_held(struct job* job) {
  job->is_held = true;
  post(job);
}

static inline void expect_done(struct job* job) {
  explore_check(job->is_finished || !job->is_accepted, "%s 已经执行完", job);
  explore_check(job->is_accepted || !job->is_started, "被拒绝的 %s 不执行",
                job);
}

/* 先做一个任务，等线程都睡下。 */
static inline void warm_up(void) {
  post(&first);
  explore_settle();
  expect_done(&first);
}

/* ---- 线程都停下之后，该开始的任务都开始了吗 ---- */

struct census {
  int running;
  struct job *oldest_running, *oldest_waiting;
};

static inline struct census census_of(struct job* const* jobs) {
  struct census census = {0};
  for (int i = JOBS_PER_KIND - 1; i >= 0; i--) {
    if (jobs[i]->is_started && !jobs[i]->is_finished) {
      census.running++;
      census.oldest_running = jobs[i];
    } else if (jobs[i]->is_accepted && !jobs[i]->is_started) {
      explore_check(census.running == 0, "%s 比后提交的同类任务先开始",
                    jobs[i]);
      census.oldest_waiting = jobs[i];
    }
  }
  return census;
}

/* 返回一个正在执行的任务，普通任务优先；没有就返回 NULL。 */
static inline struct job* expect_full_use(int size) {
  explore_settle();
  struct census plain = census_of(plain_jobs), slow = census_of(slow_jobs);
  int idle = size - plain.running - slow.running;
  int slots = (size + 1) / 2 - slow.running;

  explore_check(idle >= 0, "同时执行的任务不超过线程数", NULL);
  explore_check(slots >= 0, "同时执行的慢任务不超过上限", NULL);
  explore_check(idle == 0 || plain.oldest_waiting == NULL,
                "有线程闲着，%s 就该开始", plain.oldest_waiting);
  explore_check(idle == 0 || slots == 0 || slow.oldest_waiting == NULL,
                "有线程闲着，名额也没用完，%s 就该开始", slow.oldest_waiting);
  return plain.running > 0 ? plain.oldest_running : slow.oldest_running;
}

static inline void release(struct job* job) {
  explore_announce(&job->gate, "放行 %s");
}

static inline void release_in_turn(int size) {
  for (struct job* job; (job = expect_full_use(size)) != NULL;)
    release(job);
}

/* ---- 关闭 ---- */

static inline void close_pool(void* unused) {
  (void)unused;
  explore_say("调用 uv__threadpool_cleanup", NULL);
  uv__threadpool_cleanup();
  explore_say("uv__threadpool_cleanup 返回", NULL);
}

static inline void expect_all_done(void) {
  for (int i = 0; i < JOBS_PER_KIND; i++) {
    expect_done(plain_jobs[i]);
    expect_done(slow_jobs[i]);
  }
}

static inline void closer(void* unused) {
  close_pool(unused);
  expect_all_done();
}

static inline void expect_refusal(void) {
  explore_settle();
  try_post(&late);
  explore_check(!late.is_accepted, "关闭一开始，提交就被拒绝", NULL);
}
