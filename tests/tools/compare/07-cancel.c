#include <kit.h>

static const char topic[] = "取消";

static uv_work_t req, other;

static void try_cancel(void* request) {
  say("%s", code(uv_cancel(request)));
}

static void say_ran(uv_work_t* request) {
  (void)request;
  say("执行了");
}

/* 占住所有线程再提交 req，它就一定还在排队。 */
static void queue_behind_holders(uv_after_work_cb callback) {
  hold_workers(4);
  must(uv_queue_work(LOOP, &req, say_ran, callback));
}

static void finish(void) {
  release_workers();
  run_loop();
}

/* 线程还被占着，循环就得到了回调：叫醒它的只能是 uv_cancel。 */
SAME(cancel_queued, "取消排队中的请求", "0，回调得到 ECANCELED") {
  queue_behind_holders(say_status);
  try_cancel(&req);
  uv_run(LOOP, UV_RUN_ONCE);
  finish();
}

static void pass_gate(uv_work_t* request) {
  gate_pass(request->data);
}

SAME(cancel_running, "取消执行中的请求", "EBUSY，回调得到 0") {
  static struct gate gate;
  gate_init(&gate);
  req.data = &gate;
  must(uv_queue_work(LOOP, &req, pass_gate, say_status));
  gate_await(&gate, 1);
  try_cancel(&req);
  gate_open(&gate, 1);
  run_loop();
}

SAME(cancel_finished, "取消已完成的请求，交付后再取消",
     "EBUSY，回调得到 0，EBUSY") {
  set_pool_size("1");
  must(uv_queue_work(LOOP, &req, do_nothing, say_status));
  hold_workers(1);
  try_cancel(&req);
  finish();
  try_cancel(&req);
}

SAME(cancel_other_type, "取消的不是线程池的请求", "EINVAL") {
  try_cancel(&(uv_req_t){.type = UV_UNKNOWN_REQ});
}

DIFFERENT(cancel_twice, "取消成功后，再取消一次", "EBUSY，回调得到 ECANCELED",
          "0，回调得到 ECANCELED") {
  queue_behind_holders(say_status);
  must(uv_cancel((uv_req_t*)&req));
  try_cancel(&req);
  finish();
}

/* 下面三条会弄坏 libuv 的队列或计数，之后发生什么都有可能，所以只约定开头。 */

static int callbacks;

static void say_if_repeated(uv_work_t* request, int status) {
  (void)request, (void)status;
  if (++callbacks > 1)
    say("第 %d 次回调", callbacks);
}

static void cancel_self(uv_work_t* request, int status) {
  say_if_repeated(request, status);
  if (callbacks == 1)
    try_cancel(request);
}

DIFFERENT(cancel_in_own_callback, "取消成功后，在它的回调里再取消", "EBUSY",
          "0.*") {
  queue_behind_holders(cancel_self);
  must(uv_cancel((uv_req_t*)&req));
  uv_run(LOOP, UV_RUN_ONCE);
  finish();
}

static void cancel_other(uv_work_t* request, int status) {
  (void)request, (void)status;
  try_cancel(&other);
}

DIFFERENT(cancel_in_sibling_callback, "取消成功后，在同批的回调里再取消",
          "EBUSY，回调得到 ECANCELED", "0.*") {
  queue_behind_holders(cancel_other);
  must(uv_queue_work(LOOP, &other, say_ran, say_status));
  must(uv_cancel((uv_req_t*)&req));
  must(uv_cancel((uv_req_t*)&other));
  finish();
}

DIFFERENT(cancel_after_delivery, "取消成功后，等它交付了再取消", "EBUSY",
          "0.*") {
  queue_behind_holders(say_if_repeated);
  must(uv_cancel((uv_req_t*)&req));
  uv_run(LOOP, UV_RUN_ONCE);
  try_cancel(&req);
  finish();
}
