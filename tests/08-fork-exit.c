/* 第 8 阶段的承诺：fork 之后各用各的循环，关闭和退出。 */
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <job.h>
#include <process.h>
#include <request.h>
#include <runner.h>
#include <spies.h>

static uv_loop_t loop;
static uv_async_t async;
static uv_sem_t arrived, gate;
static struct job holder;
static struct request finished, running, queued, slow, own;
static int calls, closes;

static void set_up(void) {
  set_pool_size(1);
  assert_ok(uv_loop_init(&loop));
  assert_ok(uv_sem_init(&arrived, 0));
  assert_ok(uv_sem_init(&gate, 0));
}

static void stop_at_gate(void) {
  uv_sem_post(&arrived);
  uv_sem_wait(&gate);
}

static void work_at_gate(uv_work_t* req) {
  record_work(req);
  stop_at_gate();
}

/* 让循环上同时有已完成、执行中、排队中和在慢队列里的请求。 */
static void set_up_busy(void) {
  set_up();
  assert_ok(queue(&loop, &finished));
  assert_ok(uv_queue_work(&loop, &running.req, work_at_gate, record_callback));
  assert_ok(queue(&loop, &queued));
  assert_ok(queue_slow(&loop, &slow));
  uv_sem_wait(&arrived);
}

static void assert_backlog_callbacks(int expected) {
  assert_int_equal(finished.callbacks, expected);
  assert_int_equal(running.callbacks, expected);
  assert_int_equal(queued.callbacks, expected);
  assert_int_equal(slow.callbacks, expected);
}

static void release_and_finish(void) {
  uv_sem_post(&gate);
  finish(&loop);
}

static void run_own_request(void) {
  own = (struct request){0};
  assert_ok(queue(&loop, &own));
  assert_ok(uv_run(&loop, UV_RUN_DEFAULT));
  assert_int_equal(own.callbacks, 1);
}

static void adopt_and_work(void) {
  assert_ok(uv_loop_fork(&loop));
  run_own_request();
}

/* ---- 请求 ---- */

TEST(child_reuses_loop, "调用 uv_loop_fork 之后，父子进程的循环都能用") {
  set_up();
  assert_ok(in_child(adopt_and_work)); /* 线程池还没启动 */
  run_own_request();
  assert_ok(in_child(adopt_and_work)); /* 线程池已经启动 */
  run_own_request();
  finish(&loop);
}

static void ignore_backlog(void) {
  assert_ok(uv_loop_fork(&loop));
  assert_false(uv_loop_alive(&loop));
  run_own_request();
  finish(&loop);
  assert_backlog_callbacks(0);
  assert_int_equal(queued.runs + slow.runs, 0);
}

TEST(backlog_stays_with_parent,
     "fork 时在途的请求只在父进程里交付，也不让子进程的循环存活") {
  set_up_busy();
  assert_ok(in_child(ignore_backlog));
  release_and_finish();
  assert_backlog_callbacks(1);
}

static void resubmit_backlog(void) {
  assert_ok(uv_loop_fork(&loop));
  assert_ok(queue(&loop, &finished));
  assert_ok(queue(&loop, &running));
  assert_ok(queue(&loop, &queued));
  assert_ok(queue_slow(&loop, &slow));
  finish(&loop);
  assert_backlog_callbacks(1);
}

TEST(child_reuses_requests, "子进程可以把继承来的请求当作新的再提交") {
  set_up_busy();
  assert_ok(in_child(resubmit_backlog));
  release_and_finish();
}

static void fork_again_while_busy(void) {
  assert_ok(uv_loop_fork(&loop));
  occupy(&holder, 1);
  assert_ok(queue(&loop, &queued));
  assert_ok(in_child(ignore_backlog));
  release(&holder);
  finish(&loop);
  assert_int_equal(queued.callbacks, 1);
}

TEST(grandchild, "子进程忙着的时候再 fork，三代进程互不影响") {
  set_up_busy();
  assert_ok(in_child(fork_again_while_busy));
  release_and_finish();
  assert_backlog_callbacks(1);
}

static void stop_first_writer(void) {
  atomic_store(&spy_write.before, (void (*)(void))NULL);
  stop_at_gate();
}

TEST(fork_while_locked, "fork 时工作线程正拿着 wq_mutex，子进程照样能用循环") {
  set_up();
  spy_write.before = stop_first_writer;
  assert_ok(queue(&loop, &finished));
  uv_sem_wait(&arrived);
  assert_ok(in_child(ignore_backlog));
  release_and_finish();
  assert_int_equal(finished.callbacks, 1);
}

static void resubmit(uv_work_t* req, int status) {
  assert_ok(status);
  if (req->data != NULL)
    assert_ok(uv_queue_work(&loop, req, record_work, resubmit));
}

TEST(fork_at_any_time, "请求川流不息时 fork 五十次，每个子进程都能用循环") {
  static struct request stream[256];
  assert_ok(uv_loop_init(&loop));
  for (int i = 0; i < COUNT(stream); i++) {
    stream[i].req.data = stream;
    resubmit(&stream[i].req, 0);
  }
  for (int i = 0; i < 50; i++) {
    uv_run(&loop, UV_RUN_ONCE);
    assert_ok(in_child(adopt_and_work));
  }
  for (int i = 0; i < COUNT(stream); i++)
    stream[i].req.data = NULL;
  finish(&loop);
}

/* ---- 句柄 ---- */

static void count_close(uv_handle_t* handle) {
  (void)handle;
  closes++;
}

static void count_and_close(uv_async_t* handle) {
  calls++;
  uv_close((uv_handle_t*)handle, count_close);
}

static void send_async(void* handle) {
  uv_async_send(handle);
}

static void hear_only_own_send(void) {
  assert_ok(uv_loop_fork(&loop));
  assert_ok(queue(&loop, &own)); /* 叫醒循环，让它检查每个句柄。 */
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_int_equal(calls, 0);

  uv_async_send(&async);
  finish(&loop);
  assert_true(calls == 1 && closes == 1);
}

TEST(fork_while_sending,
     "fork 时没做完的发送只属于父进程；句柄在子进程里照常发送和关闭") {
  uv_thread_t sender;
  set_up();
  assert_ok(uv_async_init(&loop, &async, count_and_close));
  spy_write.before = stop_first_writer;
  assert_ok(uv_thread_create(&sender, send_async, &async));
  assert_ok(pthread_detach(sender));
  uv_sem_wait(&arrived);

  assert_ok(in_child(hear_only_own_send));
  release_and_finish();
  assert_true(calls == 1 && closes == 1);
}

static void finish_closing(void) {
  assert_ok(uv_loop_fork(&loop));
  uv_async_send(&async);
  finish(&loop);
  assert_true(calls == 0 && closes == 1);
}

TEST(fork_while_closing, "关到一半的句柄，在父子进程里各得到一次关闭回调") {
  set_up();
  assert_ok(uv_async_init(&loop, &async, count_and_close));
  uv_close((uv_handle_t*)&async, count_close);
  assert_ok(in_child(finish_closing));
  finish(&loop);
  assert_int_equal(closes, 1);
}

/* ---- 描述符 ---- */

static int ready_descriptors(void) {
  struct epoll_event event;
  return epoll_wait(loop.backend_fd, &event, 1, 0);
}

static const uint64_t one = 1;

static void wake_own_loop(void) {
  assert_ok(uv_loop_fork(&loop));
  assert_int_equal(ready_descriptors(), 0);
  assert_int_equal(write(loop.wakeup.write_fd, &one, sizeof(one)), sizeof(one));
  assert_int_equal(ready_descriptors(), 1);
}

TEST(no_shared_descriptors, "父子进程谁也唤不醒对方，谁也读不走对方的唤醒") {
  set_up();
  assert_ok(in_child(wake_own_loop));
  assert_int_equal(ready_descriptors(), 0);

  assert_int_equal(write(loop.wakeup.write_fd, &one, sizeof(one)), sizeof(one));
  assert_ok(in_child(wake_own_loop));
  assert_ok(in_child(adopt_and_work));
  assert_int_equal(ready_descriptors(), 1);
  finish(&loop);
}

static void adopt_with_full_table(void) {
  struct rlimit usual;
  int before = count_descriptors();
  int lowest_free = dup(STDERR_FILENO);
  close(lowest_free);
  assert_ok(getrlimit(RLIMIT_NOFILE, &usual));

  const struct rlimit full = {(rlim_t)lowest_free, usual.rlim_max};
  assert_ok(setrlimit(RLIMIT_NOFILE, &full));
  assert_ok(uv_loop_fork(&loop));
  assert_ok(setrlimit(RLIMIT_NOFILE, &usual));
  assert_int_equal(count_descriptors(), before);
}

TEST(fork_needs_no_spare, "uv_loop_fork 不多占描述符，描述符用满了也能成功") {
  set_up();
  assert_ok(in_child(adopt_with_full_table));
  finish(&loop);
}

static void fail_then_retry(void) {
  int before = count_descriptors();
  assert_int_equal(uv_loop_fork(&loop), UV_EMFILE);
  fail_after(&spy_eventfd, 0, 0);
  fail_after(&spy_pipe2, 0, 0);
  fail_after(&spy_epoll_create1, 0, 0);

  int bystander = open("/dev/null", O_RDONLY); /* 它得到刚空出来的编号。 */
  adopt_and_work();
  finish(&loop);
  assert_ok(close(bystander));
  assert_ok(uv_loop_init(&loop));
  assert_int_equal(count_descriptors(), before);
}

TEST_EACH(fork_can_retry, 0, 1,
          "uv_loop_fork 失败之后可以重试，不泄漏也不误关描述符") {
  set_up();
  fail_after(n == 0 ? &spy_eventfd : &spy_epoll_create1, 0, EMFILE);
  fail_after(n == 0 ? &spy_pipe2 : &spy_epoll_create1, 0, EMFILE);
  assert_ok(in_child(fail_then_retry));
  finish(&loop);
}

/* ---- 关闭和退出 ---- */

static void shut_down(void* unused) {
  (void)unused;
  uv_library_shutdown();
  assert_int_equal(queued.runs + slow.runs, 2);
}

TEST(shutdown_runs_everything,
     "关闭会等所有请求执行完，同时调用的人也一起等；回调仍由 uv_run 交付") {
  uv_thread_t closers[2];
  set_up_busy();
  for (int i = 0; i < COUNT(closers); i++)
    assert_ok(uv_thread_create(&closers[i], shut_down, NULL));
  while (queue(&loop, &own) == 0) { /* 等到线程池开始拒绝请求。 */
    assert_ok(uv_cancel((uv_req_t*)&own.req));
    uv_run(&loop, UV_RUN_NOWAIT);
  }
  uv_sem_post(&gate);
  for (int i = 0; i < COUNT(closers); i++)
    assert_ok(uv_thread_join(&closers[i]));

  assert_int_equal(queued.callbacks + slow.callbacks, 0);
  finish(&loop);
  assert_backlog_callbacks(1);
}

TEST_EACH(submit_after_shutdown, 0, 1,
          "不管线程池启动过没有，都可以重复关闭，此后提交得到 UV_EINVAL") {
  set_up();
  if (n == 1)
    run_own_request();
  uv_library_shutdown();
  uv_library_shutdown();
  assert_int_equal(queue(&loop, &queued), UV_EINVAL);
  assert_int_equal(spy_pthread_create.calls, n);
  while (count_workers() != 0)
    sched_yield();
  finish(&loop);
}

static void work_then_shut_down(void) {
  adopt_and_work();
  uv_library_shutdown();
  assert_int_equal(queue(&loop, &queued), UV_EINVAL);
}

TEST_EACH(child_of_shutdown, 0, 1,
          "父进程关闭了线程池，子进程仍然可以启动、关闭自己的") {
  set_up();
  if (n == 1)
    run_own_request();
  uv_library_shutdown();
  assert_ok(in_child(work_then_shut_down));
  assert_int_equal(queue(&loop, &queued), UV_EINVAL);
  finish(&loop);
}

TEST(child_shutdown_is_private, "子进程的关闭不等父进程的线程，也不影响它们") {
  set_up_busy();
  assert_ok(in_child(uv_library_shutdown));
  assert_ok(queue(&loop, &own));
  release_and_finish();
  assert_int_equal(own.callbacks, 1);
}

static void exit_with_7(void) {
  exit(7);
}

TEST(exit_in_child, "从忙碌的线程池 fork 出的子进程可以直接 exit") {
  set_up_busy();
  assert_int_equal(in_child(exit_with_7), exited_with(7));
  release_and_finish();
}

static void exiting_work(uv_work_t* req) {
  (void)req;
  exit_with_7();
}

static void exit_from_work_cb(void) {
  set_up();
  assert_ok(uv_queue_work(&loop, &own.req, exiting_work, NULL));
  uv_run(&loop, UV_RUN_DEFAULT);
}

static void exit_with_backlog(void) {
  set_up_busy();
  exit_with_7();
}

TEST(exit_ignores_requests, "exit 不等在途的请求，在 work_cb 里调用也一样") {
  assert_int_equal(in_child(exit_with_backlog), exited_with(7));
  assert_int_equal(in_child(exit_from_work_cb), exited_with(7));
}
