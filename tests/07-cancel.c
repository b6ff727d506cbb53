/* 第 7 阶段的承诺：取消。 */
#include <stdlib.h>

#include <expect.h>
#include <inspect.h>
#include <job.h>
#include <pool.h>
#include <process.h>
#include <request.h>
#include <runner.h>
#include <spies.h>

static uv_loop_t loop;
static struct job holder;
static struct request a, b, c;

/* 只用一个线程，并且占住它：此后提交的请求都停在排队中。 */
static void set_up_blocked(void) {
  set_pool_size(1);
  assert_ok(uv_loop_init(&loop));
  occupy(&holder, 1);
}

static void release_and_finish(void) {
  release(&holder);
  finish(&loop);
}

static int cancel(struct request* request) {
  return uv_cancel((uv_req_t*)&request->req);
}

#define assert_outcome(request, expected) \
  do { \
    assert_int_equal((request)->callbacks, 1); \
    assert_int_equal((request)->status, expected); \
    assert_int_equal((request)->runs, (expected) == 0); \
  } while (0)

TEST_EACH(cancel_queued, 0, 2,
          "排队中的请求能取消：不执行，回调得到 UV_ECANCELED，前后的请求照常") {
  struct request* all[] = {&a, &b, &c};
  set_up_blocked();
  for (int i = 0; i < COUNT(all); i++)
    assert_ok(queue(&loop, all[i]));
  assert_ok(cancel(all[n]));
  release_and_finish();
  for (int i = 0; i < COUNT(all); i++)
    assert_outcome(all[i], i == n ? UV_ECANCELED : 0);
}

TEST(cancel_wakes_loop, "取消的回调不当场调用，也不必等工作线程空出来") {
  set_up_blocked();
  assert_ok(queue(&loop, &a));
  assert_ok(cancel(&a));
  assert_int_equal(a.callbacks, 0);
  assert_int_equal(uv_loop_close(&loop), UV_EBUSY);
  finish(&loop);
  assert_outcome(&a, UV_ECANCELED);
}

static void expect_a_delivered(uv_work_t* req, int status) {
  record_callback(req, status);
  assert_int_equal(a.callbacks, 1);
}

TEST(cancel_keeps_order, "先取消的请求先交付") {
  set_up_blocked();
  assert_ok(uv_queue_work(&loop, &b.req, record_work, expect_a_delivered));
  assert_ok(queue(&loop, &a));
  assert_ok(cancel(&a));
  assert_ok(cancel(&b));
  finish(&loop);
  assert_outcome(&b, UV_ECANCELED);
}

static void work_at_gate(uv_work_t* req) {
  record_work(req);
  holder.task.run(&holder.task);
}

TEST(cancel_running, "执行中的请求不能取消") {
  assert_ok(uv_loop_init(&loop));
  gated(&holder);
  assert_ok(uv_queue_work(&loop, &a.req, work_at_gate, record_callback));
  await_start(&holder);
  assert_int_equal(cancel(&a), UV_EBUSY);
  release_and_finish();
  assert_outcome(&a, 0);
}

TEST(cancel_finished, "已完成、已交付的请求不能取消，循环关了也一样") {
  set_pool_size(1);
  assert_ok(uv_loop_init(&loop));
  assert_ok(queue(&loop, &a));
  await_earlier_requests();
  assert_int_equal(cancel(&a), UV_EBUSY);
  uv_run(&loop, UV_RUN_DEFAULT);
  assert_int_equal(cancel(&a), UV_EBUSY);
  finish(&loop);
  assert_int_equal(cancel(&a), UV_EBUSY);
  assert_outcome(&a, 0);
}

TEST(cancel_twice, "重复取消返回 UV_EBUSY，回调仍然只有一次") {
  set_up_blocked();
  assert_ok(queue(&loop, &a));
  assert_ok(cancel(&a));
  assert_int_equal(cancel(&a), UV_EBUSY);
  uv_run(&loop, UV_RUN_DEFAULT);
  assert_int_equal(cancel(&a), UV_EBUSY);
  release_and_finish();
  assert_outcome(&a, UV_ECANCELED);
}

static void cancel_everyone(uv_work_t* req, int status) {
  record_callback(req, status);
  assert_int_equal(cancel(&a), UV_EBUSY);
  assert_int_equal(cancel(&b), UV_EBUSY);
  assert_ok(cancel(&c));
}

TEST(cancel_in_callback,
     "回调里能取消排队中的请求；再取消自己或同一批的请求则是 UV_EBUSY") {
  set_up_blocked();
  assert_ok(uv_queue_work(&loop, &a.req, record_work, cancel_everyone));
  assert_ok(queue(&loop, &b));
  assert_ok(queue(&loop, &c));
  assert_ok(cancel(&a));
  assert_ok(cancel(&b));
  finish(&loop);
  assert_outcome(&a, UV_ECANCELED);
  assert_outcome(&b, UV_ECANCELED);
  assert_outcome(&c, UV_ECANCELED);
}

TEST(resubmit_cancelled, "取消过的请求交付之后，可以再次提交") {
  set_up_blocked();
  assert_ok(queue(&loop, &a));
  assert_ok(cancel(&a));
  uv_run(&loop, UV_RUN_DEFAULT);
  a.callbacks = 0;
  assert_ok(queue(&loop, &a));
  release_and_finish();
  assert_outcome(&a, 0);
}

TEST(cancel_non_request,
     "不是线程池的请求返回 UV_EINVAL，被拒绝的请求返回 UV_EBUSY") {
  uv_req_t other = {.type = UV_UNKNOWN_REQ};
  assert_int_equal(uv_cancel(&other), UV_EINVAL);

  assert_ok(uv_loop_init(&loop));
  uv__threadpool_cleanup();
  assert_int_equal(queue(&loop, &a), UV_EINVAL);
  assert_int_equal(cancel(&a), UV_EBUSY);
  finish(&loop);
}

TEST(cancel_unsubmitted, "从未提交的请求不能取消，也不去碰还没初始化的锁") {
  a.req.type = UV_WORK;
  assert_int_equal(cancel(&a), UV_EBUSY);
  expect(spy_pthread_mutex_lock.calls == 0, "线程池还没启动，就有人加了锁。");
}

TEST(cancel_all_slow, "慢任务都被取消后，落空的标记被丢掉，不占名额") {
  set_up_blocked();
  assert_ok(queue_slow(&loop, &a));
  assert_ok(cancel(&a));
  release(&holder);
  await_earlier_requests();
  await_idle(1);

  assert_ok(queue_slow(&loop, &b));
  finish(&loop);
  assert_outcome(&a, UV_ECANCELED);
  assert_outcome(&b, 0);
}

TEST(inherit_place, "后来的慢任务会接手被取消者在队列里的位置") {
  set_up_blocked();
  assert_ok(queue_slow(&loop, &a));
  assert_ok(queue(&loop, &b));
  assert_ok(cancel(&a));
  assert_ok(queue_slow(&loop, &c));
  release_and_finish();
  assert_true(c.order < b.order);
}

enum { STORM = 200000, RECENT = 64 };

TEST(storm, "二十万个请求，边提交边随机取消，每个都恰好回调一次") {
  struct request* requests = calloc(STORM, sizeof(*requests));
  static bool cancelled[STORM];
  unsigned seed = 7;

  assert_ok(uv_loop_init(&loop));
  for (int i = 0; i < STORM; i++) {
    bool is_slow = rand_r(&seed) % 4 == 0;
    assert_ok((is_slow ? queue_slow : queue)(&loop, &requests[i]));

    int victim = i - rand_r(&seed) % RECENT;
    if (victim >= 0 && cancel(&requests[victim]) == 0) {
      assert_false(cancelled[victim]);
      cancelled[victim] = true;
    }
    if (rand_r(&seed) % 256 == 0)
      uv_run(&loop, UV_RUN_NOWAIT);
  }
  finish(&loop);

  for (int i = 0; i < STORM; i++)
    assert_outcome(&requests[i], cancelled[i] ? UV_ECANCELED : 0);
  free(requests);
}
