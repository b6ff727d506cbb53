#include <expect.h>
#include <inspect.h>
#include <job.h>
#include <pool.h>
#include <runner.h>
#include <spies.h>
#include <submit.h>

static void wait_once(void* unused) {
  (void)unused;
  uv_mutex_lock(&uv__pool.mutex);
  uv__wq_wait();
  uv_mutex_unlock(&uv__pool.mutex);
}

TEST(wait_sleeps_once, "uv__wq_wait 睡一次就返回，其间算作空闲") {
  uv_thread_t sleeper;
  uv__pool_init();
  assert_ok(uv_thread_create(&sleeper, wait_once, NULL));
  await_idle(1);
  uv_cond_signal(&uv__pool.cond);
  assert_ok(uv_thread_join(&sleeper));
  expect(uv__pool.idle_threads == 0, "返回之后，idle_threads 是 %u。",
         uv__pool.idle_threads);
}

TEST_EACH(wake_at_most_one, 0, 2,
          "uv__wq_wake 只唤醒一个；没有线程在睡就不调用") {
  uv__pool_init();
  uv__pool.idle_threads = (unsigned)n;
  uv_mutex_lock(&uv__pool.mutex);
  uv__wq_wake();
  expect(spy_pthread_cond_signal.calls == (n > 0),
         "%d 个线程在睡，uv_cond_signal 调用了 %d 次。", n,
         spy_pthread_cond_signal.calls);
}

static void lose_all_threads(void) {
  uv__pool.nthreads = 0;
}

TEST(refusal_is_locked, "拿到锁之后，才问线程池接不接收") {
  static struct job job;
  uv__threadpool_start();
  await_idle(4);
  spy_pthread_mutex_lock.before = lose_all_threads;
  expect(submit(quick(&job)) != 0, "等锁期间线程池不再接收，提交却成功了。");
}
