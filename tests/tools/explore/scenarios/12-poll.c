#include <sys/socket.h>
#include <unistd.h>

#include <requests.h>

static uv_loop_t loop;
static struct request A, B;

/* ---- 套接字 ---- */

struct peer {
  uv_poll_t handle;
  int fds[2]; /* 循环观察 fds[0]，客户端写 fds[1] */
};

static struct peer P, Q;
static struct milestone answered;
static int callbacks;

static void watch(struct peer* peer, uv_poll_cb cb) {
  socketpair(AF_UNIX, SOCK_STREAM, 0, peer->fds);
  uv_poll_init(&loop, &peer->handle, peer->fds[0]);
  uv_poll_start(&peer->handle, UV_READABLE, cb);
}

static void ping(void* peer) {
  write(((struct peer*)peer)->fds[1], "p", 1);
}

static void answer(uv_poll_t* handle, int status, int events) {
  (void)status, (void)events;
  callbacks++;
  explore_announce(&answered, "回答 ping");
  uv_close((uv_handle_t*)handle, NULL);
}

SCENARIO(ping_while_busy, 1, "请求 A 占着唯一的工作线程，直到 ping 得到回答") {
  start_pool();
  uv_loop_init(&loop);
  watch(&P, answer);
  A.needs = &answered;
  queue(&loop, &A);
  uv_thread_t client = spawn(ping, &P);
  finish(&loop);
  join(client);
  check_delivered(&A);
}

SCENARIO(ping_and_result, 1, "套接字已经可读，再提交请求 A，循环只转一轮") {
  start_pool();
  uv_loop_init(&loop);
  watch(&P, answer);
  ping(&P);
  queue(&loop, &A);
  uv_run(&loop, UV_RUN_ONCE);
  explore_check(callbacks == 1, "可读的 %s 在这一轮得到回调", &P);
  finish(&loop);
}

static void close_both(uv_poll_t* handle, int status, int events) {
  (void)status, (void)events;
  explore_check(++callbacks == 1, "关闭了的 %s 不再有回调", handle);
  explore_say("%s 的回调：关闭 P 和 Q", handle);
  uv_close((uv_handle_t*)&P.handle, NULL);
  uv_close((uv_handle_t*)&Q.handle, NULL);
}

SCENARIO(close_in_batch, 0, "P 和 Q 先后变得可读；先回调的把两个都关闭") {
  uv_loop_init(&loop);
  watch(&P, close_both);
  watch(&Q, close_both);
  ping(&P);
  uv_thread_t client = spawn(ping, &Q);
  finish(&loop);
  join(client);
}

/* ---- 信号 ---- */

static uv_signal_t S;
static pthread_t loop_thread;
static struct milestone interrupted;
static int expected;

static void listen_for_sigint(uv_signal_cb cb) {
  loop_thread = pthread_self();
  uv_loop_init(&loop);
  uv_signal_init(&loop, &S);
  uv_signal_start(&S, cb, SIGINT);
}

static void interrupt(void* unused) {
  (void)unused;
  pthread_kill(loop_thread, SIGINT);
}

static void cancel_queued(uv_signal_t* handle, int signum) {
  (void)signum;
  expected = uv_cancel((uv_req_t*)&B.req);
  explore_announce(&interrupted, "取消 B，给 A 放行");
  uv_close((uv_handle_t*)handle, NULL);
}

SCENARIO(signal_cancels, 1, "A 占着线程，B 在排队；信号的回调取消 B") {
  start_pool();
  listen_for_sigint(cancel_queued);
  A.needs = &interrupted;
  queue(&loop, &A);
  queue(&loop, &B);
  uv_thread_t sender = spawn(interrupt, NULL);
  finish(&loop);
  join(sender);
  explore_check(expected == 0 && B.status == UV_ECANCELED, "%s 被取消了", &B);
}

static void close_signal(uv_signal_t* handle, int signum) {
  (void)signum;
  explore_say("%s 的回调：关闭它", handle);
  explore_check(++callbacks == 1, "关闭了的 %s 不再有回调", handle);
  uv_close((uv_handle_t*)handle, NULL);
}

static void interrupt_twice(void* unused) {
  interrupt(unused);
  interrupt(unused);
}

static void listen_once(void) {
  listen_for_sigint(close_signal);
}

SCENARIO(signal_twice, 0, "信号来两次；第一次回调就关闭句柄 S，然后释放循环") {
  explore_prologue(listen_once,
                   "S 已经在等 SIGINT。另一个线程扮演信号处理函数。");
  uv_thread_t sender = spawn(interrupt_twice, NULL);
  finish(&loop);
  join(sender);
}

static void raise_here(void* unused) {
  (void)unused;
  pthread_kill(pthread_self(), SIGINT);
}

SCENARIO(signal_elsewhere, 0,
         "信号落在另一个线程身上，同时循环关闭 S，释放自己") {
  explore_prologue(listen_once, "S 已经在等 SIGINT。");
  uv_thread_t bystander = spawn(raise_here, NULL);
  uv_close((uv_handle_t*)&S, NULL);
  finish(&loop);
  join(bystander);
}
