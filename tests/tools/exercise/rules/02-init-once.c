#include <malloc.h>
#include <sys/resource.h>

#include <expect.h>
#include <pool.h>
#include <process.h>
#include <runner.h>
#include <spies.h>

TEST(stop_at_first_failure, "有一个线程创建失败，就不再往下试") {
  fail_after(&spy_pthread_create, 1, EAGAIN);
  uv__threadpool_start();
  expect(spy_pthread_create.calls == 2, "第 2 次就失败了，却一共试了 %d 次。",
         spy_pthread_create.calls);
}

TEST(threads_are_recorded,
     "每个线程都记在数组里，栈的大小不随 ulimit -s 变化") {
  assert_ok(setrlimit(RLIMIT_STACK, &(struct rlimit){2 << 20, 2 << 20}));
  uv__threadpool_start();
  for (unsigned i = 0; i < uv__pool.nthreads; i++) {
    pthread_attr_t attr;
    size_t bytes;
    expect(uv__pool.threads[i] != 0, "threads[%u] 是空的。", i);
    assert_ok(pthread_getattr_np(uv__pool.threads[i], &attr));
    assert_ok(pthread_attr_getstacksize(&attr, &bytes));
    expect(bytes == 8 << 20, "栈有 %zu 字节。", bytes);
  }
}

static size_t parent_bytes;
static int parent_locks;

static void check_pristine(void) {
  expect(uv__pool.threads == NULL && uv__pool.nthreads == 0,
         "uv__pool 还记着父进程的线程。");
  expect(mallinfo2().uordblks < parent_bytes, "线程数组没有释放。");
  expect(spy_pthread_mutex_lock.calls == parent_locks, "子进程拿了锁。");
}

TEST(child_is_pristine, "子进程忘掉父进程的线程，释放线程数组，不拿锁") {
  set_pool_size(130); /* 再小的数组，释放之后 glibc 也还算它在用。 */
  uv__threadpool_start();
  parent_bytes = mallinfo2().uordblks;
  parent_locks = spy_pthread_mutex_lock.calls;
  assert_ok(in_child(check_pristine));
}
