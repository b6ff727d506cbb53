#include <sys/socket.h>

#include <kit.h>

static const char topic[] = "观察描述符";

static uv_poll_t polls[2] = {{.data = "A"}, {.data = "B"}};
static int ends[2]; /* 观察 [0]，往 [1] 里写 */

static void say_events(uv_poll_t* handle, int status, int events) {
  say("%s %s%s", (const char*)handle->data, code(status),
      events & UV_READABLE ? " 可读" : "");
}

/* A 和 B 是同一个套接字上的两个句柄，都还停着。 */
static void set_up(void) {
  must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  must(uv_poll_init(LOOP, &polls[0], ends[0]));
  must(uv_poll_init(LOOP, &polls[1], ends[0]));
}

static void turn(void) {
  uv_run(LOOP, UV_RUN_NOWAIT);
}

DIFFERENT(poll_close_twin, "关闭同一个描述符上停着的另一个句柄",
          "A 0 可读，转完一轮", "转完一轮") {
  set_up();
  must(uv_poll_start(&polls[0], UV_READABLE, say_events));
  turn();
  uv_close((uv_handle_t*)&polls[1], NULL);
  must(write(ends[1], "p", 1));
  turn();
  say("转完一轮");
}

DIFFERENT(poll_closed_fd, "描述符已经关了，才启动句柄", "EBADF", "0，中止") {
  set_up();
  must(close(ends[0]));
  say("%s", code(uv_poll_start(&polls[0], UV_READABLE, say_events)));
  turn();
}
