/* 场景里的请求和循环。 */
#pragma once

#include <queue.h>
#include <scenario.h>
#include <work.h>

struct request {
  uv_work_t req;
  struct milestone* needs; /* 要等这件事发生，才能执行完 */
  int runs;
  int callbacks;
  int status;
};

static inline void run_request(uv_work_t* req) {
  struct request* request = (struct request*)req;

  explore_say("执行 %s", request);
  request->runs++;
  if (request->needs != NULL)
    explore_await(request->needs, "放行");
}

static inline void record_status(uv_work_t* req, int status) {
  struct request* request = (struct request*)req;

  explore_say(status == 0 ? "%s 的回调" : "%s 的回调：已取消", request);
  explore_check(++request->callbacks == 1, "%s 只回调一次", request);
  explore_check(request->runs == (status == 0), "%s 要么执行一次，要么被取消",
                request);
  request->status = status;
}

static inline void queue(uv_loop_t* loop, struct request* request) {
  uv_queue_work(loop, &request->req, run_request, record_status);
}

static inline void run_slow(struct uv__work* w) {
  run_request(container_of(w, uv_work_t, work_req));
}

static inline void record_slow(struct uv__work* w, int status) {
  record_status(container_of(w, uv_work_t, work_req), status);
}

static inline void queue_slow(uv_loop_t* loop, struct request* request) {
  request->req.type = UV_WORK;
  uv__work_submit(loop, &request->req.work_req, UV__WORK_SLOW_IO, run_slow,
                  record_slow);
}

/* 运行循环直到它不再存活，再关闭并释放它。 */
static inline void finish(uv_loop_t* loop) {
  uv_run(loop, UV_RUN_DEFAULT);
  explore_check(uv_loop_close(loop) == 0, "%s 可以关闭", loop);
  explore_free(loop, sizeof(*loop));
}

static inline void check_delivered(const struct request* request) {
  explore_check(request->callbacks == 1, "%s 得到了回调", request);
}
