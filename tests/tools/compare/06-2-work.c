#include <malloc.h>

#include <kit.h>

static const char topic[] = "提交与交付";

enum { MANY = 100000 };

static uv_work_t reqs[MANY];
static _Thread_local int callbacks; /* 当前线程执行过的回调数 */

static void count(uv_work_t* req, int status) {
  (void)req;
  callbacks += status == 0;
}

static void submit_many(uv_loop_t* loop, int n, uv_work_cb work) {
  for (int i = 0; i < n; i++)
    must(uv_queue_work(loop, &reqs[i], work, count));
}

static void say_index(uv_work_t* req) {
  say("%d", (int)(req - reqs) + 1);
}

SAME(fifo, "开始执行的顺序", "1，2，3，4，5") {
  set_pool_size("1");
  hold_workers(1);
  submit_many(LOOP, 5, say_index);
  release_workers();
  run_loop();
}

SAME(burst, "八个线程，连续提交八个请求", "同时执行") {
  set_pool_size("8");
  submit_many(LOOP, 1, do_nothing);
  run_loop();
  hold_workers(8);
  say("同时执行");
  release_workers();
  run_loop();
}

SAME(never_inline, "请求做完了，循环运行之前和之后", "0 次回调，1 次回调") {
  set_pool_size("1");
  submit_many(LOOP, 1, do_nothing);
  hold_workers(1);
  say("%d 次回调", callbacks);
  release_workers();
  run_loop();
  say("%d 次回调", callbacks);
}

static void serve_own_loop(void* unused) {
  uv_loop_t loop = {0};
  (void)unused;
  must(uv_loop_init(&loop));
  submit_many(&loop, 3, do_nothing);
  uv_run(&loop, UV_RUN_DEFAULT);
  must(uv_loop_close(&loop));
  say("乙 %d 次", callbacks);
}

SAME(callback_thread, "甲、乙两个线程各自得到的回调", "乙 3 次，甲 1 次") {
  uv_work_t req;
  uv_thread_t other;

  must(uv_queue_work(LOOP, &req, do_nothing, count));
  must(uv_thread_create(&other, serve_own_loop, NULL));
  must(uv_thread_join(&other));
  run_loop();
  say("甲 %d 次", callbacks);
}

SAME(one_pool, "两个循环都提交请求", "共 4 个线程") {
  uv_loop_t loops[2] = {0};
  for (int i = 0; i < 2; i++) {
    must(uv_loop_init(&loops[i]));
    submit_many(&loops[i], 1, do_nothing);
    uv_run(&loops[i], UV_RUN_DEFAULT);
  }
  say("共 %d 个线程", count_threads());
}

static void resubmit_then_free(uv_work_t* req, int status) {
  must(status);
  if (uv_loop_alive(LOOP))
    say("请求还没注销");
  if (++callbacks < 3)
    must(uv_queue_work(LOOP, req, do_nothing, resubmit_then_free));
  else
    free(req);
}

SAME(callback_owns_request, "回调里再提交两次，然后释放请求", "3 次回调") {
  uv_work_t* req = malloc(sizeof(*req));
  must(uv_queue_work(LOOP, req, do_nothing, resubmit_then_free));
  run_loop();
  say("%d 次回调", callbacks);
}

SAME(null_callbacks, "work_cb、after_work_cb 分别是 NULL", "EINVAL，0") {
  say("%s", code(uv_queue_work(LOOP, &reqs[0], NULL, say_status)));
  say("%s", code(uv_queue_work(LOOP, &reqs[1], do_nothing, NULL)));
  run_loop();
}

SAME(public_fields, "请求的公开字段", "type 是 7，loop 已填，data 未动") {
  reqs[0].data = reqs;
  submit_many(LOOP, 1, do_nothing);
  run_loop();
  say("type 是 %d", reqs[0].type);
  say("loop %s", reqs[0].loop == LOOP ? "已填" : "不对");
  say("data %s", reqs[0].data == reqs ? "未动" : "变了");
}

static size_t heap_in_use(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

SAME(no_back_pressure, "线程都被占住，再提交十万个请求",
     "分配 0 字节，100000 次回调") {
  hold_workers(4);
  size_t before = heap_in_use();
  submit_many(LOOP, MANY, do_nothing);
  say("分配 %zu 字节", heap_in_use() - before);
  release_workers();
  run_loop();
  say("%d 次回调", callbacks);
}

SAME(error_names, "错误码的值和名字", "-125，ECANCELED") {
  say("%d", UV_ECANCELED);
  say("%s", uv_err_name(UV_ECANCELED));
}

SAME(error_unknown, "同时用两个未知错误码的说明",
     "Unknown system error -9998，Unknown system error -9999") {
  const char* first = uv_strerror(-9998);
  const char* second = uv_strerror(-9999);
  say("%s，%s", first, second);
}

DIFFERENT(error_texts, "错误码的说明", "Is a directory", ".* directory") {
  say("%s", uv_strerror(UV_EISDIR));
}
