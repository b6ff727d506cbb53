/* 第 6 阶段的承诺：async 句柄、事件循环、uv_queue_work。 */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <job.h>
#include <loop.h>
#include <pool.h>
#include <process.h>
#include <request.h>
#include <runner.h>
#include <spies.h>

static uv_loop_t loop;
static uv_async_t async;
static uv_sem_t arrived, gate;
static int calls, closes;
static struct request requests[1000];

/* 准备循环和信号量；callback 不是 NULL 时再准备 async。 */
static void set_up(uv_async_cb callback) {
  assert_ok(uv_loop_init(&loop));
  assert_ok(uv_sem_init(&arrived, 0));
  assert_ok(uv_sem_init(&gate, 0));
  if (callback != NULL)
    assert_ok(uv_async_init(&loop, &async, callback));
}

static void count_call(uv_async_t* handle) {
  (void)handle;
  calls++;
}

static void count_close(uv_handle_t* handle) {
  (void)handle;
  closes++;
}

static void count_and_close(uv_async_t* handle) {
  calls++;
  uv_close((uv_handle_t*)handle, count_close);
}

static void free_handle(uv_handle_t* handle) {
  closes++;
  free(handle);
}

static void announce(void) {
  uv_sem_post(&arrived);
}

/* ---- 唤醒 ---- */

static void send_when_announced(void* handle) {
  uv_sem_wait(&arrived);
  assert_ok(uv_async_send(handle));
}

TEST(send_wakes_loop, "别的线程发送，能唤醒等待中的循环") {
  uv_thread_t sender;
  set_up(count_and_close);
  spy_epoll_wait.before = announce;
  assert_ok(uv_thread_create(&sender, send_when_announced, &async));
  finish(&loop);
  assert_ok(uv_thread_join(&sender));
  assert_int_equal(calls, 1);
}

TEST(init_over_garbage, "循环和句柄的内存不必事先清零") {
  memset(&loop, 0xff, sizeof(loop));
  memset(&async, 0xff, sizeof(async));
  set_up(count_and_close);
  assert_true(uv_run(&loop, UV_RUN_NOWAIT));
  assert_ok(uv_async_send(&async));
  assert_false(uv_run(&loop, UV_RUN_NOWAIT));
  assert_int_equal(calls, 1);
  finish(&loop);
}

TEST(sends_coalesce, "一千次发送合并成一次回调，最多写一次描述符") {
  set_up(count_call);
  for (int round = 1; round <= 2; round++) {
    for (int i = 0; i < 1000; i++)
      assert_ok(uv_async_send(&async));
    assert_int_equal(calls, round - 1);
    uv_run(&loop, UV_RUN_NOWAIT);
    uv_run(&loop, UV_RUN_NOWAIT);
    assert_int_equal(calls, round);
    assert_true(spy_write.calls <= round);
  }
}

static void send_again(uv_async_t* handle) {
  if (++calls < 3)
    uv_async_send(handle);
  else
    uv_close((uv_handle_t*)handle, NULL);
}

TEST(send_inside_callback, "回调里的发送会带来下一次回调") {
  set_up(send_again);
  uv_async_send(&async);
  finish(&loop);
  assert_int_equal(calls, 3);
}

TEST(only_sent_handles,
     "句柄共用一个描述符，但只有收到通知的才回调；回调可以是 NULL") {
  uv_async_t sent, silent;
  set_up(count_call);
  int descriptors = count_descriptors();
  assert_ok(uv_async_init(&loop, &silent, NULL));
  assert_ok(uv_async_init(&loop, &sent, count_and_close));
  assert_int_equal(count_descriptors(), descriptors);

  uv_async_send(&silent);
  uv_async_send(&sent);
  uv_run(&loop, UV_RUN_ONCE);
  assert_int_equal(calls, 1);
  assert_int_equal(closes, 1);

  uv_async_send(&silent); /* 没有回调的句柄，也能一次次地唤醒循环。 */
  uv_run(&loop, UV_RUN_ONCE);
}

enum { LAST_VALUE = 200000 };
static atomic_int published;

static void publish_values(void* unused) {
  (void)unused;
  for (int value = 1; value <= LAST_VALUE; value++) {
    atomic_store_explicit(&published, value, memory_order_release);
    uv_async_send(&async);
  }
}

static void close_at_last_value(uv_async_t* handle) {
  if (atomic_load_explicit(&published, memory_order_acquire) == LAST_VALUE)
    uv_close((uv_handle_t*)handle, count_close);
}

TEST(last_send_is_seen, "连续不断地发送，最后写下的值也总有回调看得见") {
  uv_thread_t sender;
  set_up(close_at_last_value);
  assert_ok(uv_thread_create(&sender, publish_values, NULL));
  finish(&loop);
  assert_ok(uv_thread_join(&sender));
  assert_int_equal(closes, 1);
}

static int plain_value;

static void write_and_send(void* unused) {
  (void)unused;
  plain_value = 42;
  uv_async_send(&async);
  atomic_store_explicit(&published, 1, memory_order_relaxed);
}

static void read_plain_value(uv_async_t* handle) {
  assert_int_equal(plain_value, 42);
  count_and_close(handle);
}

/* 两个线程之间只有 uv_async_send 能建立先后关系，缺了它 TSan 就会报告数据竞争。 */
TEST(coalesced_send_publishes, "被合并掉的发送，它之前写的数据也对回调可见") {
  uv_thread_t sender;
  set_up(read_plain_value);
  uv_async_send(&async);
  assert_ok(uv_thread_create(&sender, write_and_send, NULL));
  while (atomic_load_explicit(&published, memory_order_relaxed) == 0)
    sched_yield();
  finish(&loop);
  assert_ok(uv_thread_join(&sender));
  assert_int_equal(calls, 1);
}

static void send_on_signal(int signal_number) {
  (void)signal_number;
  uv_async_send(&async);
}

TEST(send_in_signal_handler, "信号处理函数里也能发送") {
  const struct sigaction action = {.sa_handler = send_on_signal};
  set_up(count_and_close);
  assert_ok(sigaction(SIGUSR1, &action, NULL));
  assert_ok(raise(SIGUSR1));
  finish(&loop);
  assert_int_equal(calls, 1);
}

TEST(full_descriptor,
     "唤醒描述符写满了也不阻塞、不改 errno，而且一次就能读空") {
  uint64_t value;
  set_up(NULL);
  for (int i = 0; i < 10000; i++) /* 足以写满 64 KiB 的管道。 */
    uv__wakeup_send(&loop.wakeup);

  fail_after(&spy_write, 0, EAGAIN);
  errno = EDOM;
  uv__wakeup_send(&loop.wakeup);
  assert_int_equal(errno, EDOM);

  uv__wakeup_drain(&loop.wakeup);
  assert_int_equal(read(loop.wakeup.read_fd, &value, sizeof(value)), -1);
  assert_int_equal(errno, EAGAIN);
  uv__wakeup_drain(&loop.wakeup); /* 再读一次也不阻塞。 */
}

static void break_epoll(void) {
  set_up(count_call);
  fail_after(&spy_epoll_wait, 0, EBADF);
  uv_run(&loop, UV_RUN_ONCE);
}

static void break_write(void) {
  set_up(NULL);
  fail_after(&spy_write, 0, EBADF);
  uv__wakeup_send(&loop.wakeup);
}

static void break_read(void) {
  set_up(NULL);
  close(loop.wakeup.read_fd);
  uv__wakeup_drain(&loop.wakeup);
}

TEST(broken_descriptor, "循环的描述符坏了，就说出失败的调用再终止，不会空转") {
  assert_aborts(break_epoll, "epoll_wait");
  assert_aborts(break_write, "write");
  assert_aborts(break_read, "read");
}

/* ---- 关闭 ---- */

TEST(close_is_deferred, "关闭回调留到循环里调用；关闭之后，没处理的通知作废") {
  set_up(count_call);
  uv_async_send(&async);
  uv_close((uv_handle_t*)&async, count_close);
  assert_int_equal(closes, 0);
  finish(&loop);
  assert_int_equal(closes, 1);
  assert_int_equal(calls, 0);
}

static uv_async_t* trio[3];

static void close_trio(uv_async_t* handle) {
  (void)handle;
  calls++;
  for (int i = 0; i < COUNT(trio); i++)
    uv_close((uv_handle_t*)trio[i], free_handle);
}

TEST(callback_closes_others,
     "回调可以关闭自己和别的句柄，关闭回调可以释放它们") {
  set_up(NULL);
  for (int i = 0; i < COUNT(trio); i++) {
    trio[i] = malloc(sizeof(uv_async_t));
    assert_ok(uv_async_init(&loop, trio[i], close_trio));
    uv_async_send(trio[i]);
  }
  assert_ok(uv_async_init(&loop, &async, count_and_close));
  uv_async_send(&async);
  finish(&loop);
  assert_int_equal(calls, 2);
  assert_int_equal(closes, 4);
}

static atomic_bool sender_resumed;

static void stall_sender(void) {
  uv_sem_post(&arrived);
  uv_sem_wait(&gate);
  sender_resumed = true;
}

static void open_gate(void) {
  uv_sem_post(&gate);
}

static void send_once(void* handle) {
  uv_async_send(handle);
}

TEST(close_waits_for_sender, "发送者还在半路上时，关闭会等它离开") {
  uv_thread_t sender;
  set_up(count_call);
  spy_write.before = stall_sender;
  assert_ok(uv_thread_create(&sender, send_once, &async));
  uv_sem_wait(&arrived);

  spy_sched_yield.before = open_gate; /* 只有关闭的一方肯等，发送者才走得了。 */
  uv_close((uv_handle_t*)&async, NULL);
  assert_true(sender_resumed);
  finish(&loop);
  assert_ok(uv_thread_join(&sender));
}

TEST(send_after_close, "向已经关闭的句柄发送会被忽略，循环关了也一样") {
  set_up(count_call);
  uv_close((uv_handle_t*)&async, NULL);
  assert_ok(uv_async_send(&async));
  finish(&loop);
  assert_ok(uv_async_send(&async));
  assert_int_equal(calls, 0);
  assert_int_equal(spy_write.calls, 0);
}

static void close_twice(void) {
  set_up(count_call);
  uv_close((uv_handle_t*)&async, NULL);
  uv_close((uv_handle_t*)&async, NULL);
}

TEST(double_close, "重复关闭句柄是用法错误，会被当场指出") {
  assert_aborts(close_twice, "不能关闭两次");
}

/* ---- 循环 ---- */

TEST(liveness, "被引用的句柄让循环存活；uv_ref 和 uv_unref 不累计") {
  uv_handle_t* handle = (uv_handle_t*)&async;
  set_up(count_call);
  uv_ref(handle);
  assert_true(uv_run(&loop, UV_RUN_NOWAIT));
  uv_unref(handle);
  assert_false(uv_loop_alive(&loop));
  uv_unref(handle);
  assert_false(uv_run(&loop, UV_RUN_DEFAULT));
  uv_ref(handle);
  assert_true(uv_loop_alive(&loop));
}

TEST(close_needs_empty_loop, "有句柄没关完，或者有请求没交付，循环就关不掉") {
  set_pool_size(1);
  set_up(count_call);
  uv_unref((uv_handle_t*)&async);
  assert_int_equal(uv_loop_close(&loop), UV_EBUSY);
  uv_close((uv_handle_t*)&async, NULL);
  assert_int_equal(uv_loop_close(&loop), UV_EBUSY);
  assert_false(uv_run(&loop, UV_RUN_ONCE));

  assert_ok(queue(&loop, &requests[0]));
  await_earlier_requests();
  assert_int_equal(uv_loop_close(&loop), UV_EBUSY);
  finish(&loop);
}

static void recover_and_send(void) {
  if (spy_epoll_wait.calls == 3) {
    fail_after(&spy_epoll_wait, 0, 0);
    uv_async_send(&async);
  }
}

TEST(once_survives_signals, "UV_RUN_ONCE 被信号打断后接着等") {
  set_up(count_call);
  fail_after(&spy_epoll_wait, 0, EINTR);
  spy_epoll_wait.before = recover_and_send;
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_int_equal(calls, 1);
}

TEST(descriptors, "循环的描述符不会传给 exec 的程序，关闭循环后一个不剩") {
  int before = count_descriptors();
  set_up(NULL);
  assert_int_equal(fcntl(loop.backend_fd, F_GETFD), FD_CLOEXEC);
  assert_int_equal(fcntl(loop.wakeup.write_fd, F_GETFD), FD_CLOEXEC);
  finish(&loop);
  assert_int_equal(count_descriptors(), before);
  assert_int_equal(count_workers(), 0);
}

TEST_EACH(loop_init_fails, 0, 2,
          "uv_loop_init 的任何一步失败，都返回错误码，不泄漏描述符") {
  struct spy* steps[][2] = {{&spy_eventfd, &spy_pipe2},
                            {&spy_epoll_create1, &spy_epoll_create1},
                            {&spy_epoll_ctl, &spy_epoll_ctl}};
  int before = count_descriptors();
  fail_after(steps[n][0], 0, ENFILE);
  fail_after(steps[n][1], 0, ENFILE);
  assert_int_equal(uv_loop_init(&loop), UV_ENFILE);
  assert_null(uv_default_loop());
  assert_int_equal(count_descriptors(), before);
}

TEST_EACH(out_of_descriptors, 0, 1,
          "描述符真的用完时，uv_loop_init 返回 UV_EMFILE") {
  struct rlimit usual;
  int lowest_free = dup(STDERR_FILENO);
  close(lowest_free);
  assert_ok(getrlimit(RLIMIT_NOFILE, &usual));

  const struct rlimit tight = {(rlim_t)lowest_free + n, usual.rlim_max};
  assert_ok(setrlimit(RLIMIT_NOFILE, &tight));
  int err = uv_loop_init(&loop);
  assert_ok(setrlimit(RLIMIT_NOFILE, &usual));
  assert_int_equal(err, UV_EMFILE);
  assert_int_equal(dup(STDERR_FILENO), lowest_free);
}

TEST(default_loop, "默认循环只有一个，关闭之后还能再用") {
  for (int i = 0; i < 2; i++) {
    uv_loop_t* first = uv_default_loop();
    assert_ok(queue(first, &requests[i]));
    assert_ptr_equal(uv_default_loop(), first);
    finish(first);
    assert_int_equal(requests[i].callbacks, 1);
  }
}

TEST(public_fields, "库会填好 loop 和 type，从不改动 data") {
  uv_work_t* req = &requests[0].req;
  loop.data = async.data = req->data = &calls;
  set_up(count_and_close);
  assert_ok(queue(&loop, &requests[0]));
  uv_async_send(&async);
  finish(&loop);

  assert_true(loop.data == &calls && async.data == &calls &&
              req->data == &calls);
  assert_true(async.loop == &loop && req->loop == &loop);
  assert_true(async.type == UV_ASYNC && req->type == UV_WORK);
}

TEST(error_texts, "错误码有名字和说明，不认识的也有") {
  assert_int_equal(UV_EBUSY, -EBUSY);
  assert_string_equal(uv_err_name(UV_ECANCELED), "ECANCELED");
  assert_string_equal(uv_err_name(UV_EOF), "EOF");
  assert_string_equal(uv_strerror(UV_EINVAL), "invalid argument");
  assert_string_equal(uv_strerror(-9999), "Unknown system error -9999");
}

/* ---- 请求 ---- */

/* 在当前线程里用一个新循环处理 100 个请求。 */
static void serve_hundred(void* first) {
  struct request* mine = first;
  uv_loop_t own;

  assert_ok(uv_loop_init(&own));
  for (int i = 0; i < 100; i++)
    assert_ok(queue(&own, &mine[i]));
  finish(&own);
  for (int i = 0; i < 100; i++) {
    assert_true(mine[i].runs == 1 && mine[i].callbacks == 1 &&
                mine[i].status == 0);
    assert_false(pthread_equal(mine[i].work_thread, pthread_self()));
    assert_true(pthread_equal(mine[i].callback_thread, pthread_self()));
  }
}

TEST(round_trip, "请求在工作线程里执行，在循环线程里恰好回调一次") {
  serve_hundred(requests);
}

TEST(loops_share_pool, "几个循环共用一个线程池，结果各自回到提交它的循环") {
  uv_thread_t threads[3];
  for (size_t i = 0; i < COUNT(threads); i++)
    assert_ok(uv_thread_create(&threads[i], serve_hundred, &requests[i * 100]));
  for (int i = 0; i < COUNT(threads); i++)
    assert_ok(uv_thread_join(&threads[i]));
  assert_int_equal(count_workers(), 4);
}

static void expect_in_order(uv_work_t* req, int status) {
  assert_ok(status);
  assert_ptr_equal(req, &requests[calls++].req);
}

TEST(one_wakeup_many_results,
     "一千个结果只唤醒循环一次，按完成的顺序交付，不分配内存") {
  set_pool_size(1);
  set_up(NULL);
  uv__threadpool_start();
  int before = allocations();
  for (int i = 0; i < COUNT(requests); i++)
    assert_ok(
        uv_queue_work(&loop, &requests[i].req, record_work, expect_in_order));
  await_earlier_requests();
  assert_int_equal(calls, 0);

  assert_false(uv_run(&loop, UV_RUN_ONCE));
  assert_int_equal(calls, COUNT(requests));
  assert_true(spy_write.calls <= 1);
  assert_int_equal(allocations(), before);
}

static void resubmit_then_free(uv_work_t* req, int status) {
  assert_ok(status);
  assert_false(uv_loop_alive(&loop));
  if (++calls < 100)
    assert_ok(uv_queue_work(&loop, req, record_work, resubmit_then_free));
  else
    free(req);
}

TEST(callback_owns_request, "回调时请求已经注销，可以再次提交，也可以释放") {
  struct request* request = calloc(1, sizeof(*request));
  set_up(NULL);
  assert_ok(
      uv_queue_work(&loop, &request->req, record_work, resubmit_then_free));
  finish(&loop);
  assert_int_equal(calls, 100);
}

static void wait_for_next_request(uv_work_t* req, int status) {
  record_callback(req, status);
  assert_ok(queue(&loop, &requests[1]));
  await_earlier_requests();
}

TEST(callback_holds_no_lock,
     "回调执行期间，工作线程照样能交回结果，它们留到下一批") {
  set_pool_size(1);
  set_up(NULL);
  assert_ok(uv_queue_work(&loop, &requests[0].req, record_work,
                          wait_for_next_request));
  await_earlier_requests();
  uv_run(&loop, UV_RUN_ONCE);
  assert_int_equal(requests[0].callbacks, 1);
  assert_int_equal(requests[1].callbacks, 0);
  finish(&loop);
  assert_int_equal(requests[1].callbacks, 1);
}

TEST(null_callbacks, "work_cb 不能是 NULL，after_work_cb 可以") {
  set_up(NULL);
  assert_int_equal(
      uv_queue_work(&loop, &requests[0].req, NULL, record_callback), UV_EINVAL);
  assert_false(uv_loop_alive(&loop));
  assert_int_equal(count_workers(), 0);

  assert_ok(uv_queue_work(&loop, &requests[0].req, record_work, NULL));
  finish(&loop);
  assert_int_equal(requests[0].runs, 1);
}

TEST_EACH(refused_request, 0, 1, "被线程池拒绝的请求没有回调，循环保持原样") {
  set_up(NULL);
  if (n == 0)
    fail_after(&spy_pthread_create, 0, EAGAIN);
  else
    uv__threadpool_cleanup();
  assert_int_equal(queue(&loop, &requests[0]), n == 0 ? UV_EAGAIN : UV_EINVAL);
  assert_false(uv_loop_alive(&loop));
  finish(&loop);
  assert_int_equal(requests[0].callbacks, 0);
}
