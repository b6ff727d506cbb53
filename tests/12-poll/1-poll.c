/* 第 12 阶段的承诺：poll 句柄。 */
#include <fcntl.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <job.h>
#include <process.h>
#include <request.h>
#include <runner.h>
#include <spies.h>

/* 一个被观察的描述符，它的另一端，以及回调得到了什么。 */
struct peer {
  uv_poll_t handle;
  int fd, other;
  int calls, status, events;
};

static uv_loop_t loop;
static struct peer p, q, r;
static struct request request;

static void record(uv_poll_t* handle, int status, int events) {
  struct peer* peer = (struct peer*)handle;
  peer->calls++;
  peer->status = status;
  peer->events = events;
}

static void watch(struct peer* peer, int events, uv_poll_cb cb) {
  assert_ok(uv_poll_init(&loop, &peer->handle, peer->fd));
  assert_ok(uv_poll_start(&peer->handle, events, cb));
}

static void connect_peer(struct peer* peer) {
  int fds[2];
  assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, fds));
  *peer = (struct peer){.fd = fds[0], .other = fds[1]};
}

static void set_up(void) {
  assert_ok(uv_loop_init(&loop));
  connect_peer(&p);
  connect_peer(&q);
}

static void ping(const struct peer* peer) {
  assert_int_equal(write(peer->other, "p", 1), 1);
}

static void turn(void) {
  uv_run(&loop, UV_RUN_NOWAIT);
}

#define assert_got(peer, count, error, bits) \
  do { \
    assert_int_equal((peer).calls, count); \
    assert_int_equal((peer).status, error); \
    assert_int_equal((peer).events, bits); \
  } while (0)

TEST(poll_is_level_triggered,
     "只要描述符还可读，每一轮都回调；读空了就不再回调") {
  char byte;
  set_up();
  watch(&p, UV_READABLE, record);
  turn();
  assert_int_equal(p.calls, 0);
  ping(&p);
  turn();
  turn();
  assert_int_equal(read(p.fd, &byte, 1), 1);
  turn();
  assert_got(p, 2, 0, UV_READABLE);
  assert_int_equal(read(p.fd, &byte, 1), -1); /* 它已经是非阻塞的了。 */
}

TEST(poll_restart, "再次启动就是改等别的事件，事件是 0 就停下") {
  set_up();
  ping(&p);
  watch(&p, UV_READABLE | UV_WRITABLE, record);
  turn();
  assert_got(p, 1, 0, UV_READABLE | UV_WRITABLE);
  assert_ok(uv_poll_start(&p.handle, UV_WRITABLE, record));
  turn();
  assert_got(p, 2, 0, UV_WRITABLE);
  assert_ok(uv_poll_start(&p.handle, 0, record));
  assert_false(uv_loop_alive(&loop));
}

static void record_and_stop(uv_poll_t* handle, int status, int events) {
  record(handle, status, events);
  assert_ok(uv_poll_stop(handle));
}

static void ping_p(void) {
  ping(&p);
}

TEST(poll_needs_no_pool, "套接字能唤醒等待中的循环，而且不启动线程池") {
  set_up();
  watch(&p, UV_READABLE, record_and_stop);
  spy_epoll_wait.before = ping_p;
  assert_false(uv_run(&loop, UV_RUN_DEFAULT));
  assert_got(p, 1, 0, UV_READABLE);
  assert_int_equal(count_workers(), 0);
}

TEST(poll_while_pool_is_full, "线程池满了，请求等着，套接字照常回调") {
  static struct job holder;
  set_pool_size(1);
  set_up();
  occupy(&holder, 1);
  assert_ok(queue(&loop, &request));
  watch(&p, UV_READABLE, record);
  ping(&p);
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_true(p.calls == 1 && request.runs == 0);
}

static void finish_one_request(void) {
  assert_ok(queue(&loop, &request));
  await_earlier_requests();
}

static void finish_the_next(uv_work_t* req, int status) {
  record_callback(req, status);
  assert_ok(uv_queue_work(&loop, req, record_work, finish_the_next));
  await_earlier_requests();
}

TEST(flood_spares_sockets,
     "每一轮都有结果在手里，套接字和请求仍然每轮各回调一次") {
  set_pool_size(1);
  set_up();
  watch(&p, UV_WRITABLE, record);
  assert_ok(uv_queue_work(&loop, &request.req, record_work, finish_the_next));
  await_earlier_requests();
  for (int turns = 1; turns <= 3; turns++) {
    turn();
    assert_true(p.calls == turns && request.callbacks == turns);
  }
}

TEST(no_socket_no_epoll,
     "没有别的描述符要观察，有结果在手里就不调用 epoll_wait") {
  set_pool_size(1);
  set_up();
  watch(&p, UV_READABLE, record);
  assert_ok(uv_poll_stop(&p.handle));
  finish_one_request();
  assert_false(uv_run(&loop, UV_RUN_DEFAULT));
  assert_int_equal(spy_epoll_wait.calls, 0);
}

/* ---- 同一批里的邻居 ---- */

static struct peer* neighbour_of(const uv_poll_t* handle) {
  return handle == &p.handle ? &q : &p;
}

static void both_ready(uv_poll_cb cb) {
  set_up();
  watch(&p, UV_READABLE, cb);
  watch(&q, UV_READABLE, cb);
  ping(&p);
  ping(&q);
  turn();
}

static void close_neighbour(uv_poll_t* handle, int status, int events) {
  record(handle, status, events);
  uv_close((uv_handle_t*)neighbour_of(handle), NULL);
}

TEST(poll_close_in_batch, "回调关闭了同一批里的另一个句柄，它就不再回调") {
  both_ready(close_neighbour);
  assert_int_equal(p.calls + q.calls, 1);
}

static void replace_neighbour(uv_poll_t* handle, int status, int events) {
  struct peer* old = neighbour_of(handle);
  record_and_stop(handle, status, events);
  uv_close((uv_handle_t*)old, NULL);
  assert_ok(close(old->fd));
  connect_peer(&r);
  assert_int_equal(r.fd, old->fd);
  watch(&r, UV_READABLE, record);
}

TEST(poll_number_reused,
     "编号被重用，新句柄得不到旧描述符的事件，只得到自己的") {
  both_ready(replace_neighbour);
  turn();
  assert_true(p.calls + q.calls == 1 && r.calls == 0);
  ping(&r);
  turn();
  assert_got(r, 1, 0, UV_READABLE);
}

TEST(poll_leaves_no_ghost, "停下就撤销登记：旧文件还开在别处，也不会冒充新的") {
  set_up();
  watch(&p, UV_READABLE, record);
  assert_true(dup(p.fd) >= 0);
  assert_ok(uv_poll_stop(&p.handle));
  assert_int_equal(dup2(q.fd, p.fd), p.fd);
  q.fd = p.fd;
  watch(&q, UV_READABLE, record);
  ping(&p);
  turn();
  assert_int_equal(p.calls + q.calls, 0);
}

static void free_handle(uv_handle_t* handle) {
  free(handle);
}

TEST(poll_survives_ghost,
     "先关描述符再关句柄，撤销不掉的登记也碰不到释放了的句柄") {
  struct peer* gone = calloc(1, sizeof(*gone));
  set_up();
  gone->fd = dup(p.fd);
  watch(gone, UV_WRITABLE, record);
  assert_ok(close(gone->fd));
  uv_close((uv_handle_t*)gone, free_handle);
  watch(&q, UV_WRITABLE, record);
  turn();
  turn();
  assert_got(q, 2, 0, UV_WRITABLE);
}

/* ---- 挂断和出错 ---- */

TEST(poll_disconnect, "对方不再写了：可读，问了的话还有 UV_DISCONNECT") {
  set_up();
  watch(&p, UV_READABLE | UV_DISCONNECT, record);
  watch(&q, UV_READABLE, record);
  assert_ok(shutdown(p.other, SHUT_WR));
  assert_ok(close(q.other));
  turn();
  assert_got(p, 1, 0, UV_READABLE | UV_DISCONNECT);
  assert_got(q, 1, 0, UV_READABLE);
}

/* 观察管道的一端，关掉另一端，转两轮。 */
static void break_pipe(int end, int events) {
  int fds[2];
  set_up();
  assert_ok(pipe(fds));
  p.fd = fds[end];
  watch(&p, events, record);
  assert_ok(close(fds[1 - end]));
  turn();
  turn();
}

TEST(poll_hang_up, "内核只说挂断时，回调得到的是它在等的事件") {
  break_pipe(0, UV_READABLE);
  assert_got(p, 2, 0, UV_READABLE);
}

TEST(poll_error, "描述符出错，回调得到一次 UV_EBADF，句柄随之停下") {
  break_pipe(1, UV_WRITABLE);
  assert_got(p, 1, UV_EBADF, 0);
  assert_false(uv_loop_alive(&loop));
}

TEST(poll_out_of_band, "TCP 的带外数据是 UV_PRIORITIZED") {
  struct sockaddr_in address;
  struct sockaddr* any = (struct sockaddr*)&address;
  socklen_t size = sizeof(address);
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  set_up();
  assert_ok(uv_ip4_addr("127.0.0.1", 0, &address));
  assert_ok(bind(listener, any, size) || listen(listener, 1));
  assert_ok(getsockname(listener, any, &size));
  p.other = socket(AF_INET, SOCK_STREAM, 0);
  assert_ok(connect(p.other, any, size));
  p.fd = accept(listener, NULL, NULL);

  watch(&p, UV_PRIORITIZED, record);
  assert_int_equal(send(p.other, "!", 1, MSG_OOB), 1);
  uv_run(&loop, UV_RUN_ONCE);
  assert_got(p, 1, 0, UV_PRIORITIZED);
}

/* ---- 拒绝 ---- */

TEST(poll_refuses_files,
     "普通文件是 UV_EPERM，无效的描述符是 UV_EBADF，都不留痕迹") {
  int file = open("/proc/self/exe", O_RDONLY);
  set_up();
  assert_int_equal(uv_poll_init(&loop, &p.handle, file), UV_EPERM);
  assert_false(fcntl(file, F_GETFL) & O_NONBLOCK);
  assert_ok(close(file));
  assert_int_equal(uv_poll_init(&loop, &p.handle, file), UV_EBADF);
  assert_int_equal(uv_poll_init_socket(&loop, &p.handle, -1), UV_EBADF);
  finish(&loop);
}

TEST(poll_one_per_descriptor,
     "一个描述符同时只归一个句柄，后来的碰不到先来的") {
  set_up();
  assert_ok(uv_poll_init(&loop, &q.handle, p.fd));
  watch(&p, UV_WRITABLE, record);
  assert_int_equal(uv_poll_init(&loop, &r.handle, p.fd), UV_EEXIST);
  assert_int_equal(uv_poll_start(&q.handle, UV_WRITABLE, record), UV_EEXIST);
  assert_int_equal(uv_poll_start(&q.handle, 0, record), UV_EEXIST);
  assert_ok(uv_poll_stop(&q.handle));
  turn();
  assert_ok(uv_poll_stop(&p.handle));
  assert_ok(uv_poll_start(&q.handle, UV_WRITABLE, record));
  turn();
  assert_true(p.calls == 1 && q.calls == 1);
}

TEST(poll_start_fails, "启动失败时返回错误码，句柄停着，可以再试") {
  set_up();
  assert_ok(uv_poll_init(&loop, &p.handle, fcntl(p.fd, F_DUPFD, 200)));
  assert_int_equal(uv_poll_start(&p.handle, 16, record), UV_EINVAL);
  fail_after(&spy_calloc, 0, ENOMEM);
  assert_int_equal(uv_poll_start(&p.handle, UV_WRITABLE, record), UV_ENOMEM);
  fail_after(&spy_calloc, 0, 0);
  fail_after(&spy_epoll_ctl, 0, ENOSPC);
  assert_int_equal(uv_poll_start(&p.handle, UV_WRITABLE, record), UV_ENOSPC);
  fail_after(&spy_epoll_ctl, 0, 0);
  assert_false(uv_loop_alive(&loop));

  assert_ok(uv_poll_start(&p.handle, UV_WRITABLE, NULL));
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  uv_close((uv_handle_t*)&p, NULL);
  assert_int_equal(uv_poll_start(&p.handle, UV_WRITABLE, record), UV_EINVAL);
  finish(&loop);
}

TEST(poll_crowd, "就绪的描述符多得一批装不下，两轮之内也都轮得到") {
  static struct peer crowd[1500];
  struct rlimit limit;
  assert_ok(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = limit.rlim_max;
  assert_ok(setrlimit(RLIMIT_NOFILE, &limit));
  set_up();
  for (int i = 0; i < COUNT(crowd); i++) {
    crowd[i].fd = eventfd(1, 0);
    watch(&crowd[i], UV_READABLE, record);
  }
  turn();
  turn();
  for (int i = 0; i < COUNT(crowd); i++)
    assert_true(crowd[i].calls > 0);
}

/* ---- fork ---- */

static void adopt_and_poll(void) {
  assert_ok(close(q.fd));
  assert_ok(uv_loop_fork(&loop));
  uv_close((uv_handle_t*)&q, NULL);
  turn();
  assert_got(p, 1, 0, UV_WRITABLE);
  uv_close((uv_handle_t*)&p, NULL);
  finish(&loop);
}

TEST(poll_after_fork, "子进程接着观察；它关闭句柄，不影响父进程") {
  uv_async_t async;
  set_up();
  watch(&p, UV_WRITABLE, record);
  watch(&q, UV_WRITABLE, record);
  assert_ok(in_child(adopt_and_poll));
  turn();
  assert_true(p.calls == 1 && q.calls == 1);

  assert_ok(uv_poll_stop(&p.handle) || uv_poll_stop(&q.handle));
  assert_ok(uv_async_init(&loop, &async, NULL) || uv_async_send(&async));
  assert_true(uv_run(&loop, UV_RUN_ONCE)); /* 唤醒描述符的登记也还在。 */
}
