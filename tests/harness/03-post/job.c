#include <job.h>
#include <runner.h>
#include <submit.h>

static void run_job(struct uv__task* task) {
  static atomic_int next_order;
  struct job* job = (struct job*)task;

  job->order = next_order++;
  job->thread = pthread_self();
  job->runs++;
  uv_sem_post(&job->started);
  uv_sem_wait(&job->gate);
  uv_sem_post(&job->finished);
}

struct uv__task* gated(struct job* job) {
  *job = (struct job){.task.run = run_job};
  assert_ok(uv_sem_init(&job->started, 0));
  assert_ok(uv_sem_init(&job->gate, 0));
  assert_ok(uv_sem_init(&job->finished, 0));
  return &job->task;
}

struct uv__task* quick(struct job* job) {
  struct uv__task* task = gated(job);
  uv_sem_post(&job->gate);
  return task;
}

void await_start(struct job* job) {
  uv_sem_wait(&job->started);
}

void await_finish(struct job* job) {
  uv_sem_wait(&job->finished);
}

void release(struct job* job) {
  uv_sem_post(&job->gate);
  await_finish(job);
}

void occupy(struct job* jobs, int count) {
  for (int i = 0; i < count; i++)
    assert_ok(submit(gated(&jobs[i])));
  for (int i = 0; i < count; i++)
    await_start(&jobs[i]);
}
