/* 第 6 阶段的承诺：请求在工作线程里执行，结果回到循环。 */
#include <stdlib.h>

#include <async_fixture.h>
#include <expect.h>
#include <job.h>
#include <pool.h>
#include <process.h>
#include <spies.h>

static struct request requests[1000];

/* 用唯一的工作线程做完一个请求，还不交付。 */
static struct uv__work* finish_one_request(void) {
  set_pool_size(1);
  set_up(NULL);
  assert_ok(queue(&loop, &requests[0]));
  await_earlier_requests();
  return &requests[0].req.work_req;
}

TEST_UNTIL(10, handed_back, "做完的请求进了完成队列，循环也得到了通知") {
  struct uv__work* w = finish_one_request();
  expect(requests[0].runs == 1, "work 执行了 %d 次。", requests[0].runs);
  expect(w->work == NULL, "work 指针没有变成 NULL。");
  expect(QUEUE_HEAD(&loop.wq) == &w->task.node, "请求不在完成队列里。");
  expect(loop.wq_async.pending, "没有人向 wq_async 发送。");
}

static void try_loop_lock(uv_work_t* req) {
  expect(pthread_mutex_trylock(&req->loop->wq_mutex) == 0,
         "执行时拿着 wq_mutex。");
  uv_mutex_unlock(&req->loop->wq_mutex);
}

TEST_UNTIL(10, work_runs_unlocked, "请求在 wq_mutex 之外执行") {
  set_pool_size(1);
  set_up(NULL);
  assert_ok(uv_queue_work(&loop, &requests[0].req, try_loop_lock, NULL));
  await_earlier_requests();
}

static void announce_lock(void) {
  atomic_store(&spy_pthread_mutex_lock.before, NULL);
  uv_sem_post(&arrived);
}

static void watch_next_lock(uv_work_t* req) {
  record_work(req);
  spy_pthread_mutex_lock.before = announce_lock;
}

TEST_UNTIL(10, hand_back_is_locked,
           "拿到 wq_mutex 之前，工作线程不动 work 指针和完成队列") {
  struct uv__work* w = &requests[0].req.work_req;
  set_pool_size(1);
  set_up(NULL);
  uv_mutex_lock(&loop.wq_mutex);
  assert_ok(uv_queue_work(&loop, &requests[0].req, watch_next_lock, NULL));
  uv_sem_wait(&arrived);
  expect(w->work != NULL, "锁还在别人手里，work 就变成了 NULL。");
  expect(QUEUE_EMPTY(&loop.wq), "锁还在别人手里，请求就进了完成队列。");
  uv_mutex_unlock(&loop.wq_mutex);
}

TEST(delivery_unregisters, "交付过的请求不再属于循环") {
  struct uv__work* w = finish_one_request();
  uv_run(&loop, UV_RUN_ONCE);
  expect(!uv_loop_alive(&loop),
         "active_reqs 是 %u，应当是 0：循环永远不会结束。", loop.active_reqs);
  expect(w->loop == NULL, "请求的 loop 没有变成 NULL。");
}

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
