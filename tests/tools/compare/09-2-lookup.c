#include <kit.h>

static const char topic[] = "域名查询与慢任务";

static uv_getaddrinfo_t query;

static void say_label(uv_getaddrinfo_t* req, int status, struct addrinfo* res) {
  if (req->data != NULL && status == 0)
    say("%s", (const char*)req->data);
  uv_freeaddrinfo(res);
  free(req);
}

/* 查询 name。label 不是 NULL 的话，查到之后把它说出来。 */
static uv_req_t* look_up(const char* name, const char* label) {
  uv_getaddrinfo_t* req = malloc(sizeof(*req));
  if (req == NULL)
    abort();
  req->data = (void*)label;
  must(uv_getaddrinfo(LOOP, req, say_label, name, NULL, NULL));
  return (uv_req_t*)req;
}

static void look_up_slowly(int count) {
  while (count-- > 0)
    look_up("slow", NULL);
}

static void say_answer(uv_getaddrinfo_t* req, int status,
                       struct addrinfo* res) {
  (void)req;
  say("%s %s", code(status), res == NULL ? "没有结果" : "有结果");
  uv_freeaddrinfo(res);
}

SAME(lookup_idna, "中文域名交给 libc 时的样子", "xn--fsqu00a.test") {
  must(uv_getaddrinfo(LOOP, &query, NULL, "例子。test", NULL, NULL));
  say("%s", query.addrinfo->ai_canonname);
  uv_freeaddrinfo(query.addrinfo);
}

DIFFERENT(lookup_bad_utf8, "域名里有残缺的 UTF-8", "EINVAL", "0") {
  say("%s", code(uv_getaddrinfo(LOOP, &query, NULL,
                                "\xE4"
                                "ab.test",
                                NULL, NULL)));
}

DIFFERENT(lookup_no_loop, "同步反查，不给循环", "0", "段错误") {
  struct sockaddr_in address;
  uv_getnameinfo_t req;
  must(uv_ip4_addr("127.0.0.1", 7, &address));
  say("%s",
      code(uv_getnameinfo(NULL, &req, NULL, (struct sockaddr*)&address, 0)));
}

/* 提交比线程还多的慢查询，等线程都停下来，看开始了几个。 */
static void say_cap(void) {
  look_up_slowly(6);
  settle();
  say("同时查 %d 个", lookups_started);
  gate_open(&slow_lookups, 6);
  run_loop();
}

#define CAP(size, result) \
  SAME(cap_of_##size, #size " 个线程，六个慢查询", result) { \
    set_pool_size(#size); \
    say_cap(); \
  }

CAP(1, "同时查 1 个")
CAP(4, "同时查 2 个")
CAP(5, "同时查 3 个")

static void say_work_label(uv_work_t* req, int status) {
  must(status);
  say("%s", (const char*)req->data);
}

static void work(uv_work_t* req, const char* label) {
  req->data = (void*)label;
  must(uv_queue_work(LOOP, req, do_nothing, say_work_label));
}

SAME(overtake, "查询在等名额，后来的普通请求", "普通请求，查询") {
  uv_work_t req;

  look_up_slowly(2);
  look_up("here", "查询");
  work(&req, "普通请求");
  uv_run(LOOP, UV_RUN_ONCE);
  gate_open(&slow_lookups, 2);
  run_loop();
}

SAME(lookup_requeues, "依次提交查询 1、2 和普通请求 A、B", "1，A，B，2") {
  uv_work_t a, b;

  set_pool_size("1");
  hold_workers(1);
  look_up("here", "1");
  look_up("here", "2");
  work(&a, "A");
  work(&b, "B");
  release_workers();
  run_loop();
}

SAME(lookup_inherits_place, "提交查询 1、A，取消 1，提交查询 2", "2，A") {
  uv_work_t a;

  set_pool_size("1");
  hold_workers(1);
  uv_req_t* first = look_up("here", "1");
  work(&a, "A");
  must(uv_cancel(first));
  look_up("here", "2");
  release_workers();
  run_loop();
}

/* 用一个新的循环，免得和“继承了在途的请求”那个问题搅在一起。 */
static void look_up_in_new_loop(void) {
  uv_loop_t loop = {0};
  must(uv_loop_init(&loop));
  must(uv_getaddrinfo(&loop, &query, say_answer, "here", NULL, NULL));
  uv_run(&loop, UV_RUN_DEFAULT);
}

DIFFERENT(fork_during_lookups, "名额用完时 fork，子进程查询", "0 有结果",
          "卡住") {
  look_up_slowly(2);
  gate_await(&slow_lookups, 2);
  in_child(look_up_in_new_loop);
  gate_open(&slow_lookups, 2);
  run_loop();
}

static void open_during_shutdown(void* unused) {
  (void)unused;
  settle();
  gate_open(&slow_lookups, 5);
}

DIFFERENT(shutdown_with_lookups, "五个查询没做完就关闭库", "执行了 5 个",
          "执行了 2 个") {
  uv_thread_t helper;

  set_pool_size("1");
  look_up_slowly(5);
  gate_await(&slow_lookups, 1);
  must(uv_thread_create(&helper, open_during_shutdown, NULL));
  uv_library_shutdown();
  must(uv_thread_join(&helper));
  say("执行了 %d 个", lookups_started);
}
