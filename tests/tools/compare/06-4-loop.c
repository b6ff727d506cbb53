#include <fcntl.h>
#include <sys/resource.h>

#include <kit.h>

static const char topic[] = "循环";

static uv_async_t async;

static void try_close(void) {
  say("%s", code(uv_loop_close(LOOP)));
}

SAME(close_with_request, "请求交付之前和之后，关闭循环", "EBUSY，0") {
  uv_work_t req;
  must(uv_queue_work(LOOP, &req, do_nothing, NULL));
  try_close();
  run_loop();
  try_close();
}

SAME(close_with_handle, "句柄不被引用、正在关、关完，关闭循环",
     "EBUSY，EBUSY，0") {
  must(uv_async_init(LOOP, &async, NULL));
  uv_unref((uv_handle_t*)&async);
  try_close();
  uv_close((uv_handle_t*)&async, NULL);
  try_close();
  run_loop();
  try_close();
}

SAME(ref_is_a_flag, "ref 两次再 unref 一次，循环是否存活", "1，0") {
  must(uv_async_init(LOOP, &async, NULL));
  uv_ref((uv_handle_t*)&async);
  uv_ref((uv_handle_t*)&async);
  say("%d", uv_loop_alive(LOOP));
  uv_unref((uv_handle_t*)&async);
  say("%d", uv_loop_alive(LOOP));
}

SAME(run_modes, "NOWAIT、ONCE、DEFAULT 的返回值", "1，1，0") {
  must(uv_async_init(LOOP, &async, NULL));
  say("%d", uv_run(LOOP, UV_RUN_NOWAIT));
  uv_async_send(&async);
  say("%d", uv_run(LOOP, UV_RUN_ONCE));
  uv_close((uv_handle_t*)&async, NULL);
  say("%d", uv_run(LOOP, UV_RUN_DEFAULT));
}

static void say_name(uv_handle_t* handle) {
  say("%s", (const char*)handle->data);
}

SAME(close_order, "依次关闭 A、B、C，关闭回调的顺序", "C，B，A") {
  uv_async_t handles[] = {{.data = "A"}, {.data = "B"}, {.data = "C"}};
  for (int i = 0; i < 3; i++) {
    must(uv_async_init(LOOP, &handles[i], NULL));
    uv_close((uv_handle_t*)&handles[i], say_name);
  }
  run_loop();
}

static int lowest_free_descriptor(void) {
  int fd = open("/dev/null", O_RDONLY);
  close(fd);
  return fd;
}

DIFFERENT(one_descriptor, "只剩一个描述符时初始化循环", "EMFILE，没有泄漏",
          "中止") {
  uv_loop_t loop = {0};
  int spare = lowest_free_descriptor();

  must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){spare + 1, spare + 1}));
  say("%s", code(uv_loop_init(&loop)));
  say(lowest_free_descriptor() == spare ? "没有泄漏" : "泄漏了");
}
