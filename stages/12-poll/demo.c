/**
 * @file
 * @brief 演示：一轮里各种回调的次序；线程池满了，服务器照样回答 ping。
 *
 * 只用到公开接口。
 */
#include <signal.h>
#include <string.h>

#include <demo_server.h>

static uv_timer_t timer;     /**< 相当于 setTimeout(…, 0) */
static uv_idle_t idle;       /**< idle 句柄 */
static uv_prepare_t prepare; /**< prepare 句柄 */
static uv_check_t check;     /**< 相当于 setImmediate */

/** 定时器的回调。 */
static void on_timer(uv_timer_t* handle) {
  puts("  0 毫秒的定时器");
  uv_close((uv_handle_t*)handle, NULL);
}

/** idle 的回调。 */
static void on_idle(uv_idle_t* handle) {
  puts("  idle");
  uv_close((uv_handle_t*)handle, NULL);
}

/** prepare 的回调。 */
static void on_prepare(uv_prepare_t* handle) {
  puts("  prepare");
  uv_close((uv_handle_t*)handle, NULL);
}

/** check 的回调。 */
static void on_check(uv_check_t* handle) {
  puts("  check");
  uv_close((uv_handle_t*)handle, NULL);
}

/** 在一个文件请求的回调里，启动四个句柄。 */
static void start_all(uv_fs_t* req) {
  must(uv_timer_start(&timer, on_timer, 0, 0));
  must(uv_idle_start(&idle, on_idle));
  must(uv_prepare_start(&prepare, on_prepare));
  must(uv_check_start(&check, on_check));
  uv_fs_req_cleanup(req);
}

/** 第 1 段：线程池的回调落在一轮的什么位置。 */
static void show_order(uv_loop_t* loop) {
  uv_fs_t req;

  puts(
      "1. 在 stat 的回调里依次启动定时器、idle、prepare、check，回调的次序是：");
  must(uv_timer_init(loop, &timer));
  must(uv_idle_init(loop, &idle));
  must(uv_prepare_init(loop, &prepare));
  must(uv_check_init(loop, &check));
  must(uv_fs_stat(loop, &req, ".", start_all));
  uv_run(loop, UV_RUN_DEFAULT);
}

/** 读一行回答，连同从 since 起等了多久一起打印。服务器已经关了就返回 false。 */
static bool hear(int fd, uint64_t since) {
  char line[64] = "";

  for (char* c = line; c < line + sizeof(line) - 1; c++) {
    if (read(fd, c, 1) != 1)
      return false;
    if (*c == '\n') {
      *c = '\0';
      break;
    }
  }
  printf("  [客户端] %s，等了 %.1f 毫秒\n", line,
         (double)(uv_hrtime() - since) / 1e6);
  return true;
}

/** 发出命令，返回发出的时刻。 */
static uint64_t tell(int fd, const char* commands) {
  uint64_t now = uv_hrtime();
  send(fd, commands, strlen(commands), MSG_NOSIGNAL);
  return now;
}

/** 客户端：另一个线程，用普通的阻塞调用。 */
static void run_client(void* address) {
  int fd = must_sys(socket(AF_INET, SOCK_STREAM, 0));

  must_sys(connect(fd, address, sizeof(struct sockaddr_in)));
  hear(fd, tell(fd, "s"));
  puts("  [客户端] 让 4 个工作线程都忙起来，再发 3 个 stat");
  uint64_t asked = tell(fd, "bsss");
  for (int i = 0; i < 3; i++) {
    uv_sleep(100);
    if (!hear(fd, tell(fd, "p")))
      break;
    if (i == 2) {
      puts("  [客户端] stat 还是没有回答，发 SIGINT");
      kill(getpid(), SIGINT);
    }
  }
  while (hear(fd, asked))
    continue;
  close(fd);
}

/** 第 2 段：套接字不经过线程池，文件请求要经过。 */
static void show_server(uv_loop_t* loop) {
  struct sockaddr_in address;
  uv_thread_t client;

  puts("\n2. 服务器和它的客户端：");
  start_server(loop, &address);
  must(uv_thread_create(&client, run_client, &address));
  uv_run(loop, UV_RUN_DEFAULT);
  stop_server();
  must(uv_thread_join(&client));
}

/** 依次运行两段演示。 */
int main(void) {
  uv_loop_t loop;

  setenv("UV_THREADPOOL_SIZE", "4", 1);
  signal(SIGPIPE, SIG_IGN);
  must(uv_loop_init(&loop));
  show_order(&loop);
  show_server(&loop);
  must(uv_loop_close(&loop));
  return 0;
}
