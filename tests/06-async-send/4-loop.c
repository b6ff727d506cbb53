/* 第 6 阶段的承诺：循环的存活、初始化和关闭。 */
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <async_fixture.h>
#include <process.h>
#include <spies.h>

static struct request requests[2];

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
