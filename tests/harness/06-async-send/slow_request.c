#include <queue.h>
#include <request.h>
#include <work.h>

static void slow_work(struct uv__work* w) {
  record_work(container_of(w, uv_work_t, work_req));
}

static void slow_done(struct uv__work* w, int status) {
  record_callback(container_of(w, uv_work_t, work_req), status);
}

int queue_slow(uv_loop_t* loop, struct request* request) {
  request->req.type = UV_WORK;
  return uv__work_submit(loop, &request->req.work_req, UV__WORK_SLOW_IO,
                         slow_work, slow_done);
}
