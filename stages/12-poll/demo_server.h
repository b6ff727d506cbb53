/**
 * @file
 * @brief 演示里的服务器。它只接待一个客户端；命令是一个字节，回答是一行字。
 *
 * p 是 ping，当场回答；s 是 stat，交给线程池；b 让每个工作线程都忙起来。
 */
#pragma once

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <uv.h>

/** 服务器的规模。 */
enum {
  WORKERS = 4,  /**< 工作线程数 */
  MAX_STATS = 8 /**< 一共接受几个 stat */
};

/** 服务器的全部状态。 */
static struct server {
  uv_poll_t listener;       /**< 等客户端来连 */
  uv_poll_t connection;     /**< 等客户端的命令 */
  uv_signal_t interrupt;    /**< 等 SIGINT */
  int listen_fd;            /**< 监听的套接字 */
  int fd;                   /**< 连接的套接字 */
  uv_work_t hogs[WORKERS];  /**< 占住工作线程的请求 */
  int hog_count;            /**< 其中提交了几个 */
  uv_sem_t gate;            /**< 放它们走 */
  uv_fs_t stats[MAX_STATS]; /**< 文件请求 */
  int stat_count;           /**< 其中提交了几个 */
} server;                   /**< 唯一的服务器 */

/** 调用失败就说明原因并退出。 */
static void must(int err) {
  if (err < 0) {
    fprintf(stderr, "演示无法继续：%s\n", uv_strerror(err));
    exit(1);
  }
}

/** 同 must，用于把错误放在 errno 里的系统调用。 */
static int must_sys(long result) {
  must(result < 0 ? -errno : 0);
  return (int)result;
}

/** 回答一行。回答很短，总能一次写完；真正的服务器还得等 UV_WRITABLE。 */
static void reply(const char* what, const char* result) {
  dprintf(server.fd, "%s %s\n", what, result);
}

/** stat 做完了，或者被取消了。 */
static void on_stat(uv_fs_t* req) {
  reply("stat", req->result == 0 ? "成功" : uv_err_name((int)req->result));
  uv_fs_req_cleanup(req);
}

/** 占住一个工作线程，好比卡在失去响应的磁盘上。 */
static void hog(uv_work_t* req) {
  (void)req;
  uv_sem_wait(&server.gate);
}

/** 执行一条命令。 */
static void obey(uv_loop_t* loop, char command) {
  if (command == 'p')
    reply("ping", "成功");
  if (command == 's' && server.stat_count < MAX_STATS)
    must(uv_fs_stat(loop, &server.stats[server.stat_count++], ".", on_stat));
  while (command == 'b' && server.hog_count < WORKERS)
    must(uv_queue_work(loop, &server.hogs[server.hog_count++], hog, NULL));
}

/** 连接可读：有命令，或者客户端走了。 */
static void on_readable(uv_poll_t* handle, int status, int events) {
  char command;
  ssize_t size = status == 0 ? read(server.fd, &command, 1) : 0;

  (void)events;
  if (size == 1)
    obey(handle->loop, command);
  else if (size == 0 || errno != EAGAIN)
    uv_poll_stop(handle);
}

/** 监听的套接字可读：客户端来了。 */
static void on_connect(uv_poll_t* handle, int status, int events) {
  const int on = 1;

  (void)events;
  must(status);
  server.fd = must_sys(accept(server.listen_fd, NULL, NULL));
  setsockopt(server.fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  must(uv_poll_init_socket(handle->loop, &server.connection, server.fd));
  must(uv_poll_start(&server.connection, UV_READABLE, on_readable));
  uv_poll_stop(handle);
}

/** 关闭一个句柄。 */
static void close_handle(uv_handle_t* handle, void* unused) {
  (void)unused;
  if (!uv_is_closing(handle))
    uv_close(handle, NULL);
}

/** 收到 SIGINT：取消还在排队的，等已经开始的，不再接受新的。 */
static void on_interrupt(uv_signal_t* handle, int signum) {
  int cancelled = 0;

  (void)signum;
  for (int i = 0; i < server.stat_count; i++)
    cancelled += uv_cancel((uv_req_t*)&server.stats[i]) == 0;
  printf("  [服务器] 收到 SIGINT，取消了 %d 个还在排队的 stat\n", cancelled);
  for (int i = 0; i < server.hog_count; i++)
    uv_sem_post(&server.gate);
  uv_walk(handle->loop, close_handle, NULL);
}

/** 在本机回环地址上开始监听，端口由内核挑，写回 address。 */
static void start_server(uv_loop_t* loop, struct sockaddr_in* address) {
  socklen_t size = sizeof(*address);

  server.fd = -1;
  server.listen_fd = must_sys(socket(AF_INET, SOCK_STREAM, 0));
  must(uv_ip4_addr("127.0.0.1", 0, address));
  must_sys(bind(server.listen_fd, (struct sockaddr*)address, size));
  must_sys(getsockname(server.listen_fd, (struct sockaddr*)address, &size));
  must_sys(listen(server.listen_fd, 1));
  must(uv_sem_init(&server.gate, 0));
  must(uv_poll_init_socket(loop, &server.listener, server.listen_fd));
  must(uv_poll_start(&server.listener, UV_READABLE, on_connect));
  must(uv_signal_init(loop, &server.interrupt));
  must(uv_signal_start_oneshot(&server.interrupt, on_interrupt, SIGINT));
}

/** 循环结束之后，关闭套接字。 */
static void stop_server(void) {
  close(server.fd);
  close(server.listen_fd);
  uv_sem_destroy(&server.gate);
}
