#include <fcntl.h>
#include <sys/socket.h>

#include <kit.h>

static const char topic[] = "观察描述符";

static uv_poll_t polls[3] = {{.data = "A"}, {.data = "B"}, {.data = "C"}};
static int ends[3][2]; /* 观察 [0]，往 [1] 里写 */

static void say_events(uv_poll_t* handle, int status, int events) {
  say("%s %s%s%s%s", (const char*)handle->data, code(status),
      events & UV_READABLE ? " 可读" : "", events & UV_WRITABLE ? " 可写" : "",
      events & UV_DISCONNECT ? " 断开" : "");
}

static void watch(int i, int fd, int events, uv_poll_cb cb) {
  must(uv_poll_init(LOOP, &polls[i], fd));
  must(uv_poll_start(&polls[i], events, cb));
}

static void watch_socket(int i, int events, uv_poll_cb cb) {
  must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends[i]));
  watch(i, ends[i][0], events, cb);
}

static void ping(int i) {
  must(write(ends[i][1], "p", 1) - 1);
}

static void turn(void) {
  uv_run(LOOP, UV_RUN_NOWAIT);
}

SAME(poll_level, "可读了却不去读，转两轮，停下再转", "A 0 可读，A 0 可读，0") {
  watch_socket(0, UV_READABLE, say_events);
  ping(0);
  turn();
  turn();
  say("%s", code(uv_poll_stop(&polls[0])));
  turn();
}

SAME(poll_restart, "先等可读，改等可写，再改成 0", "A 0 可写，活动 0") {
  watch_socket(0, UV_READABLE, say_events);
  ping(0);
  must(uv_poll_start(&polls[0], UV_WRITABLE, say_events));
  turn();
  must(uv_poll_start(&polls[0], 0, say_events));
  say("活动 %d", uv_is_active((uv_handle_t*)&polls[0]));
}

SAME(poll_init_socket, "用 uv_poll_init_socket 初始化", "0，非阻塞") {
  uv_os_sock_t fd = socket(AF_UNIX, SOCK_STREAM, 0);
  say("%s", code(uv_poll_init_socket(LOOP, &polls[0], fd)));
  say(fcntl(fd, F_GETFL) & O_NONBLOCK ? "非阻塞" : "阻塞");
}

static void replace_b(uv_poll_t* handle, int status, int events) {
  say_events(handle, status, events);
  uv_close((uv_handle_t*)&polls[1], NULL);
  must(close(ends[1][0]));
  watch_socket(2, UV_READABLE, say_events);
  say(ends[2][0] == ends[1][0] ? "C 用了 B 的编号" : "编号不同");
}

SAME(poll_same_batch, "A、B 都可读，A 的回调用 C 换掉 B",
     "A 0 可读，C 用了 B 的编号") {
  watch_socket(0, UV_READABLE, replace_b);
  watch_socket(1, UV_READABLE, say_events);
  ping(0);
  ping(1);
  turn();
}

SAME(poll_peer_closes, "对方关闭了套接字", "A 0 可读 断开") {
  watch_socket(0, UV_READABLE | UV_DISCONNECT, say_events);
  must(close(ends[0][1]));
  turn();
}

SAME(poll_hang_up, "管道的写端关了，等读端可读", "A 0 可读") {
  must(pipe(ends[0]));
  watch(0, ends[0][0], UV_READABLE, say_events);
  must(close(ends[0][1]));
  turn();
}

SAME(poll_error, "管道的读端关了，等写端可写", "A EBADF，活动 0") {
  must(pipe(ends[0]));
  watch(0, ends[0][1], UV_WRITABLE, say_events);
  must(close(ends[0][0]));
  turn();
  say("活动 %d", uv_is_active((uv_handle_t*)&polls[0]));
}

SAME(poll_file, "观察普通文件、目录、-1", "EPERM，EPERM，EBADF") {
  const int fds[] = {open("/proc/self/exe", O_RDONLY), open("/", O_RDONLY), -1};
  for (int i = 0; i < 3; i++)
    say("%s", code(uv_poll_init(LOOP, &polls[i], fds[i])));
}

/* A 观察着一个套接字，B 是同一个套接字上停着的句柄。 */
static void share_socket(void) {
  must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends[0]));
  must(uv_poll_init(LOOP, &polls[1], ends[0][0]));
  watch(0, ends[0][0], UV_READABLE, say_events);
  turn();
}

DIFFERENT_BEFORE("1.41", poll_twice, "描述符已有人观察，再初始化、再启动",
                 "EEXIST，EEXIST", "EEXIST，0") {
  share_socket();
  say("%s", code(uv_poll_init(LOOP, &polls[2], ends[0][0])));
  say("%s", code(uv_poll_start(&polls[1], UV_READABLE, say_events)));
}

DIFFERENT(poll_close_twin, "关闭同一个描述符上停着的另一个句柄",
          "A 0 可读，转完一轮", "转完一轮") {
  share_socket();
  uv_close((uv_handle_t*)&polls[1], NULL);
  ping(0);
  turn();
  say("转完一轮");
}

DIFFERENT(poll_closed_fd, "描述符已经关了，才启动句柄", "EBADF", "0，中止") {
  watch_socket(0, 0, NULL);
  must(close(ends[0][0]));
  say("%s", code(uv_poll_start(&polls[0], UV_READABLE, say_events)));
  turn();
}

static void adopt_and_turn(void) {
  must(uv_loop_fork(LOOP));
  turn();
  uv_close((uv_handle_t*)&polls[0], NULL);
}

SAME(poll_fork, "子进程转一轮并关闭句柄，父进程再转", "A 0 可写，A 0 可写") {
  watch_socket(0, UV_WRITABLE, say_events);
  in_child(adopt_and_turn);
  turn();
}
