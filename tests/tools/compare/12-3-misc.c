#include <fcntl.h>

#include <kit.h>

static const char topic[] = "其余的接口";

static void do_not_ring(uv_timer_t* handle) {
  (void)handle;
  abort();
}

DIFFERENT(backend_timeout_fresh, "还没有运行过的循环能睡多久", "50", "0") {
  uv_timer_t timer;
  must(uv_timer_init(LOOP, &timer));
  must(uv_timer_start(&timer, do_not_ring, 50, 0));
  say("%d", uv_backend_timeout(LOOP));
}

DIFFERENT(loop_metrics, "要求统计空闲的时间", "ENOSYS", "0") {
  say("%s", code(uv_loop_configure(LOOP, UV_METRICS_IDLE_TIME)));
}

DIFFERENT(fs_copy_directory, "把目录 copyfile 到已有的文件上", "EISDIR，hello",
          "EISDIR，没有了|0，?") {
  char text[8] = "";
  uv_fs_t req;
  must(write(creat("a", 0600), "hello", 5));
  say("%s", code(uv_fs_copyfile(LOOP, &req, ".", "a", 0, NULL)));
  say("%s", read(open("a", O_RDONLY), text, 5) < 0 ? "没有了" : text);
}
