/* 第 9 阶段的承诺：各种请求的共同点。 */
#include <lookups.h>
#include <spies.h>

enum { STAT, WRITE, LOOKUP, REVERSE, DICE };

static uv_req_t* const requests[] = {(uv_req_t*)&fs, (uv_req_t*)&fs,
                                     (uv_req_t*)&lookup, (uv_req_t*)&reverse,
                                     (uv_req_t*)&dice};

/* 发起第 kind 种请求。 */
static int begin(int kind, uv_loop_t* on, bool is_async) {
  const uv_buf_t bufs[5] = {{"x", 1}};
  struct sockaddr_in address;
  assert_ok(uv_ip4_addr("192.0.2.1", 80, &address));

  switch (kind) {
    case STAT:
      return uv_fs_stat(on, &fs, "/", is_async ? on_fs : NULL);
    case WRITE:
      return uv_fs_write(on, &fs, file_with(""), bufs, 5, 0,
                         is_async ? on_fs : NULL);
    case LOOKUP:
      return uv_getaddrinfo(on, &lookup, is_async ? on_lookup : NULL,
                            "192.0.2.1", NULL, &numeric);
    case REVERSE:
      return uv_getnameinfo(on, &reverse, is_async ? on_reverse : NULL,
                            (void*)&address, NUMERIC_NAMES);
    default:
      return uv_random(on, &dice, noise, sizeof(noise), 0,
                       is_async ? on_dice : NULL);
  }
}

TEST_EACH(cancel_each_kind, STAT, DICE,
          "每种请求都能取消：查询得到 UV_EAI_CANCELED，其余得到 UV_ECANCELED") {
  static int status = NO_CALLBACK;
  set_up_blocked();
  requests[n]->data = &status;
  assert_ok(begin(n, &loop, true));
  assert_ok(uv_cancel(requests[n]));
  release_and_finish();

  bool is_lookup = n == LOOKUP || n == REVERSE;
  assert_int_equal(status, is_lookup ? UV_EAI_CANCELED : UV_ECANCELED);
  assert_int_equal(callbacks, 1);
  uv_fs_req_cleanup(&fs);
}

TEST_EACH(cancel_synchronous, STAT, REVERSE,
          "取消同步执行过的请求得到 UV_EBUSY，不管它的内存里原来是什么") {
  set_up(false);
  for (int i = 0; i < 2; i++) {
    memset(requests[n], 0xAB, sizeof(uv_req_t));
    assert_true(begin(n, i == 0 ? &loop : NULL, false) >= 0);
    assert_int_equal(uv_cancel(requests[n]), UV_EBUSY);
    uv_freeaddrinfo(lookup.addrinfo);
  }
  assert_false(uv_loop_alive(&loop));
}

TEST_EACH(refused, STAT, DICE,
          "被拒绝的请求没有回调，不必清理，也不让循环存活") {
  set_up(true);
  assert_int_equal(begin(n, NULL, true), UV_EINVAL);
  uv_library_shutdown();
  assert_int_equal(begin(n, &loop, true), UV_EINVAL);
  assert_int_equal(uv_cancel(requests[n]), UV_EBUSY);
  finish(&loop);
  assert_int_equal(callbacks, 0);
}

TEST_EACH(out_of_memory, STAT, LOOKUP, "没有内存复制参数时返回 UV_ENOMEM") {
  set_up_blocked();
  fail_after(&spy_malloc, 0, ENOMEM);
  fail_after(&spy_calloc, 0, ENOMEM);
  assert_int_equal(begin(n, &loop, true), UV_ENOMEM);
  uv_fs_req_cleanup(&fs);
  release_and_finish();
  assert_int_equal(callbacks, 0);
}

TEST(bad_arguments, "参数不对时当场返回错误码，没有回调") {
  const struct sockaddr local = {.sa_family = AF_UNIX};
  const uv_buf_t buf = {noise, 1};
  struct sockaddr_in address;
  set_up(true);

  assert_int_equal(uv_fs_stat(&loop, NULL, "/", on_fs), UV_EINVAL);
  assert_int_equal(uv_fs_read(&loop, &fs, 0, NULL, 1, -1, on_fs), UV_EINVAL);
  assert_int_equal(uv_fs_write(&loop, &fs, 1, &buf, 0, -1, on_fs), UV_EINVAL);
  assert_int_equal(uv_getaddrinfo(&loop, &lookup, on_lookup, NULL, NULL, NULL),
                   UV_EINVAL);
  assert_int_equal(uv_getnameinfo(&loop, &reverse, on_reverse, &local, 0),
                   UV_EINVAL);
  assert_int_equal(uv_getnameinfo(&loop, &reverse, on_reverse, NULL, 0),
                   UV_EINVAL);
  assert_int_equal(uv_random(&loop, &dice, noise, 1, 1, on_dice), UV_EINVAL);
  assert_int_equal(uv_random(&loop, &dice, noise, 1U << 31, 0, on_dice),
                   UV_E2BIG);
  assert_int_equal(uv_ip4_addr("192.0.2.256", 80, &address), UV_EINVAL);
  assert_int_equal(uv_ip4_addr("192.0.2", 80, &address), UV_EINVAL);
  finish(&loop);
  assert_int_equal(callbacks, 0);
}

TEST(null_paths, "路径是 NULL，当场得到 UV_EINVAL") {
  set_up(true);
  assert_int_equal(uv_fs_stat(&loop, &fs, NULL, on_fs), UV_EINVAL);
  assert_int_equal(uv_fs_rename(&loop, &fs, "a", NULL, on_fs), UV_EINVAL);
  finish(&loop);
  assert_int_equal(callbacks, 0);
}

static uv_sem_t arrived, gate;

static void stop_at_gate(void) {
  uv_sem_post(&arrived);
  uv_sem_wait(&gate);
}

TEST_EACH(only_lookups_are_slow, STAT, DICE,
          "慢任务的名额用完时，只有两种查询要等，文件操作和随机数照常") {
  static uv_getaddrinfo_t stuck;
  static struct request fence;
  static int status = NO_CALLBACK;
  set_pool_size(2); /* 一个名额，外加一个按顺序做其他事的线程。 */
  set_up(true);
  assert_ok(uv_sem_init(&arrived, 0));
  assert_ok(uv_sem_init(&gate, 0));
  spy_getaddrinfo.before = stop_at_gate;
  assert_ok(uv_getaddrinfo(&loop, &stuck, on_lookup, "x", NULL, &numeric));
  uv_sem_wait(&arrived);
  atomic_store(&spy_getaddrinfo.before, (void (*)(void))NULL);

  requests[n]->data = &status;
  assert_ok(begin(n, &loop, true));
  assert_ok(queue(&loop, &fence));
  while (fence.callbacks == 0)
    uv_run(&loop, UV_RUN_ONCE);
  assert_int_equal(status == NO_CALLBACK, n == LOOKUP || n == REVERSE);

  uv_sem_post(&gate);
  finish(&loop);
  assert_true(status != NO_CALLBACK && status >= 0);
  uv_fs_req_cleanup(&fs);
  uv_freeaddrinfo(lookup.addrinfo);
}
