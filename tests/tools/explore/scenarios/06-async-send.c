#include <stdatomic.h>

#include <requests.h>

static uv_loop_t loop, loop2;
static uv_async_t H, H2;
static struct request A, B, C, S1, S2;
static atomic_int progress;
static int message;

static void start(void) {
  start_pool();
  uv_loop_init(&loop);
}

static void close_handle(uv_async_t* handle, uv_close_cb close_cb) {
  explore_say("uv_close(%s)", handle);
  uv_close((uv_handle_t*)handle, close_cb);
}

static void send_once(void* handle) {
  explore_say("uv_async_send(%s)", handle);
  uv_async_send(handle);
}

static void advance_and_send(void* handle) {
  atomic_fetch_add_explicit(&progress, 1, memory_order_relaxed);
  send_once(handle);
}

static void advance_twice(void* handle) {
  advance_and_send(handle);
  advance_and_send(handle);
}

static void close_at_two(uv_async_t* handle) {
  explore_say("%s 的回调", handle);
  if (atomic_load_explicit(&progress, memory_order_relaxed) == 2)
    close_handle(handle, NULL);
}

SCENARIO(send_twice, 0,
         "另一个线程两次增加 progress 并发送；回调看到 2 就关闭句柄 H") {
  uv_loop_init(&loop);
  uv_async_init(&loop, &H, close_at_two);
  uv_thread_t sender = spawn(advance_twice, &H);
  uv_run(&loop, UV_RUN_DEFAULT);
  join(sender);
}

SCENARIO(two_senders, 0,
         "两个线程各增加一次 progress 并发送；回调看到 2 就关闭句柄 H") {
  uv_loop_init(&loop);
  uv_async_init(&loop, &H, close_at_two);
  spawn(advance_and_send, &H);
  spawn(advance_and_send, &H);
  finish(&loop);
}

static void write_and_send(void* handle) {
  message = 42;
  send_once(handle);
}

static void free_handle(uv_handle_t* handle) {
  explore_free(handle, sizeof(uv_async_t));
}

static void read_and_close(uv_async_t* handle) {
  explore_say("%s 的回调", handle);
  explore_check(message == 42, "回调看得见发送之前写下的数据", NULL);
  close_handle(handle, free_handle);
}

SCENARIO(close_and_free, 0,
         "另一个线程发送一次；回调关闭句柄 H，关闭回调释放它") {
  uv_loop_init(&loop);
  uv_async_init(&loop, &H, read_and_close);
  uv_thread_t sender = spawn(write_and_send, &H);
  uv_run(&loop, UV_RUN_DEFAULT);
  join(sender);
}

static void close_both(uv_async_t* handle) {
  explore_say("%s 的回调", handle);
  explore_check(handle == &H, "%s 关闭之后不再有回调", handle);
  close_handle(&H, free_handle);
  close_handle(&H2, free_handle);
}

SCENARIO(close_neighbour, 0, "句柄 H 的回调关闭它自己，再关闭排在后面的 H2") {
  uv_loop_init(&loop);
  uv_async_init(&loop, &H, close_both);
  uv_async_init(&loop, &H2, close_both);
  send_once(&H);
  finish(&loop);
}

static void free_request(uv_work_t* req, int status) {
  record_status(req, status);
  explore_free(req, sizeof(struct request));
}

SCENARIO(free_request, 1, "提交请求 A 和 B，回调释放它们") {
  start();
  uv_queue_work(&loop, &A.req, run_request, free_request);
  uv_queue_work(&loop, &B.req, run_request, free_request);
  uv_run(&loop, UV_RUN_DEFAULT);
}

SCENARIO(free_loop, 2, "提交请求 A 和 B，回调释放它们；最后关闭并释放循环") {
  start();
  uv_queue_work(&loop, &A.req, run_request, free_request);
  uv_queue_work(&loop, &B.req, run_request, free_request);
  finish(&loop);
}

SCENARIO(three_requests, 2, "提交请求 A、B、C，运行循环") {
  start();
  queue(&loop, &A);
  queue(&loop, &B);
  queue(&loop, &C);
  uv_run(&loop, UV_RUN_DEFAULT);
  check_delivered(&A);
  check_delivered(&B);
  check_delivered(&C);
}

SCENARIO(slow_requests, 2, "提交慢请求 S1 和 S2，运行循环") {
  start();
  queue_slow(&loop, &S1);
  queue_slow(&loop, &S2);
  uv_run(&loop, UV_RUN_DEFAULT);
  check_delivered(&S1);
  check_delivered(&S2);
}

static void resubmit(uv_work_t* req, int status) {
  record_status(req, status);
  A.runs = A.callbacks = 0;
  queue(&loop, &A);
}

SCENARIO(resubmit, 2, "请求 A 在自己的回调里再次提交") {
  start();
  uv_queue_work(&loop, &A.req, run_request, resubmit);
  finish(&loop);
  check_delivered(&A);
}

static void run_second_loop(void* unused) {
  (void)unused;
  queue(&loop2, &B);
  uv_run(&loop2, UV_RUN_DEFAULT);
  check_delivered(&B);
}

SCENARIO(two_loops, 1, "两个线程各有一个循环，各提交一个请求") {
  start();
  uv_loop_init(&loop2);
  spawn(run_second_loop, NULL);
  queue(&loop, &A);
  uv_run(&loop, UV_RUN_DEFAULT);
  check_delivered(&A);
}

static void store_and_send(void* handle) {
  send_once(handle);
  atomic_store_explicit(&progress, 1, memory_order_release);
  send_once(handle);
}

static void close_at_one(uv_async_t* handle) {
  explore_say("%s 的回调", handle);
  if (atomic_load_explicit(&progress, memory_order_acquire) == 1)
    close_handle(handle, NULL);
}

SCENARIO(store_and_send, 0,
         "另一个线程发送，把 progress 写成 1，再发送；回调看到 1 就关闭 H") {
  uv_loop_init(&loop);
  uv_async_init(&loop, &H, close_at_one);
  uv_thread_t sender = spawn(store_and_send, &H);
  uv_run(&loop, UV_RUN_DEFAULT);
  join(sender);
}

static void send_message(void* handle) {
  message = 42;
  send_once(handle);
  atomic_fetch_add_explicit(&progress, 1, memory_order_relaxed);
}

/* 发送已经返回，pending 却是 0：它合并进了这一次回调。
 * 这两次读都是 relaxed，不会替 uv_async_send 把 message 带过来。 */
static void read_if_coalesced(uv_async_t* handle) {
  explore_say("%s 的回调", handle);
  if (atomic_load_explicit(&progress, memory_order_relaxed) == 1 &&
      atomic_load_explicit(&handle->pending, memory_order_relaxed) == 0)
    explore_check(message == 42, "回调看得见发送之前写下的数据", NULL);
}

SCENARIO(
    coalesced_data, 0,
    "H 已有通知在等，另一个线程写下 message 再发送；两次合并时，回调读它") {
  uv_loop_init(&loop);
  uv_async_init(&loop, &H, read_if_coalesced);
  send_once(&H);
  spawn(send_message, &H);
  uv_run(&loop, UV_RUN_ONCE);
}

SCENARIO(quiet_handle, 1, "循环先为句柄 H 醒来一次；然后提交请求 A") {
  start();
  uv_async_init(&loop, &H, NULL);
  send_once(&H);
  uv_run(&loop, UV_RUN_ONCE);
  queue(&loop, &A);
  uv_run(&loop, UV_RUN_ONCE);
  check_delivered(&A);
}
