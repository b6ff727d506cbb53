#include <job.h>
#include <request.h>
#include <runner.h>
#include <submit.h>

void record_work(uv_work_t* req) {
  static atomic_int next_order;
  struct request* request = (struct request*)req;

  request->runs++;
  request->order =
      atomic_fetch_add_explicit(&next_order, 1, memory_order_relaxed);
  request->work_thread = pthread_self();
}

void record_callback(uv_work_t* req, int status) {
  struct request* request = (struct request*)req;

  request->callbacks++;
  request->status = status;
  request->callback_thread = pthread_self();
}

int queue(uv_loop_t* loop, struct request* request) {
  return uv_queue_work(loop, &request->req, record_work, record_callback);
}

void await_earlier_requests(void) {
  static struct job fence;
  assert_ok(submit(quick(&fence)));
  await_finish(&fence);
}

void finish(uv_loop_t* loop) {
  assert_int_equal(uv_run(loop, UV_RUN_DEFAULT), 0);
  assert_ok(uv_loop_close(loop));
}
