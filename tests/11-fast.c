/* 第 11 阶段的承诺：省掉的唤醒和加锁确实省掉了，该做的事一件没少。这里不量速度。 */
#include <sched.h>
#include <unistd.h>

#include <inbox.h>
#include <inspect.h>
#include <job.h>
#include <loop.h>
#include <pool.h>
#include <post.h>
#include <process.h>
#include <request.h>
#include <runner.h>
#include <spies.h>
#include <submit.h>

static uv_loop_t loop;
static uv_async_t async;
static struct job holders[64], jobs[8];
static struct request a, b, c;

static void start_idle(int threads) {
  set_pool_size(threads);
  uv__threadpool_start();
  await_idle(threads);
}

static bool on_main_thread(void) {
  return gettid() == getpid();
}

/* ---- 收件箱 ---- */

static struct uv__inbox inbox;
static QUEUE received, nodes[4][20000];

TEST(inbox_states, "收件箱开着才能放入；取走不改变开关，节点按放入的顺序入队") {
  QUEUE* node = nodes[0];
  QUEUE_INIT(&received);
  assert_false(uv__inbox_collect(&inbox, &received));
  assert_false(uv__inbox_push(&inbox, &node[0]));

  uv__inbox_open(&inbox);
  assert_true(uv__inbox_push(&inbox, &node[0]));
  uv__inbox_open(&inbox);
  assert_true(uv__inbox_push(&inbox, &node[1]));
  assert_true(uv__inbox_collect(&inbox, &received));
  assert_false(uv__inbox_collect(&inbox, &received));

  assert_true(uv__inbox_push(&inbox, &node[2]));
  assert_true(uv__inbox_close(&inbox, &received));
  assert_false(uv__inbox_push(&inbox, &node[3]));
  for (int i = 0; i < 3; i++)
    assert_ptr_equal(queue_pop(&received), &node[i]);
  assert_true(QUEUE_EMPTY(&received));
}

static atomic_int senders_done;

static void push_row(void* row) {
  for (int i = 0; i < COUNT(nodes[0]); i++)
    while (!uv__inbox_push(&inbox, (QUEUE*)row + i))
      uv__inbox_open(&inbox);
  senders_done++;
}

TEST(inbox_races, "一边放入一边反复关闭，节点不丢、不重，各人放的不乱序") {
  uv_thread_t senders[COUNT(nodes)];
  int seen[COUNT(nodes)] = {0};

  QUEUE_INIT(&received);
  for (int i = 0; i < COUNT(senders); i++)
    assert_ok(uv_thread_create(&senders[i], push_row, nodes[i]));
  while (senders_done < COUNT(senders))
    uv__inbox_close(&inbox, &received);
  uv__inbox_close(&inbox, &received);

  while (!QUEUE_EMPTY(&received)) {
    QUEUE* node = queue_pop(&received);
    size_t row = ((uintptr_t)node - (uintptr_t)nodes) / sizeof(nodes[0]);
    assert_ptr_equal(node, &nodes[row][seen[row]++]);
  }
  for (int i = 0; i < COUNT(senders); i++) {
    assert_ok(uv_thread_join(&senders[i]));
    assert_int_equal(seen[i], COUNT(nodes[0]));
  }
}

/* ---- 唤醒工作线程 ---- */

TEST(busy_post_is_silent, "没有空闲线程时，提交既不发唤醒，也不加锁") {
  struct uv__task* task = quick(&jobs[0]);
  start_idle(4);
  occupy(holders, 4);
  int wakeups = spy_sem_post.calls, locks = spy_pthread_mutex_lock.calls;
  assert_ok(submit(task));
  assert_int_equal(spy_sem_post.calls, wakeups);
  assert_int_equal(spy_pthread_mutex_lock.calls, locks);

  release(&holders[0]);
  await_finish(&jobs[0]);
}

static atomic_bool workers_may_go;

static void hold_workers(void) {
  while (!on_main_thread() && !workers_may_go)
    sched_yield();
}

TEST(wakeups_chain, "连续提交 64 个任务只唤醒一次，64 个线程照样全部开工") {
  start_idle(COUNT(holders));
  spy_pthread_mutex_lock.before = hold_workers;
  int before = spy_sem_post.calls;
  for (int i = 0; i < COUNT(holders); i++)
    assert_ok(submit(gated(&holders[i])));
  assert_int_equal(spy_sem_post.calls - before, 1);

  workers_may_go = true;
  for (int i = 0; i < COUNT(holders); i++)
    await_start(&holders[i]);
}

static atomic_int passes;
static uv_sem_t never;

static void hold_without_pass(void) {
  static _Thread_local bool has_pass;
  hold_workers();
  has_pass = has_pass || on_main_thread() || passes-- > 0;
  if (!has_pass)
    uv_sem_wait(&never);
}

/* 只有最先醒来的 count 个线程拿得到锁，其余的就像一直轮不到 CPU。 */
static void admit_only(int count) {
  assert_ok(uv_sem_init(&never, 0));
  passes = count;
  spy_pthread_mutex_lock.before = hold_without_pass;
}

/* 八个线程里只有一个到得了，它的身后积压着许多任务。 */
static void pile_up_behind_one(void) {
  admit_only(1);
  workers_may_go = true;
  occupy(jobs, 1);
  for (int i = 0; i < COUNT(holders); i++)
    assert_ok(submit(gated(&holders[i])));
  release(&jobs[0]);
  for (int i = 0; i < 10; i++)
    release(&holders[i]);
}

TEST(scouts_are_capped, "只有一个线程在忙时，积压再多，也只唤醒两个候补") {
  start_idle(8);
  pile_up_behind_one();
  await_idle(8 - 1 - 2);
}

TEST(one_scout_beside_spin, "循环在自旋时，只唤醒一个候补") {
  start_idle(8);
  uv__pool.spin_invited = true;
  pile_up_behind_one();
  await_idle(8 - 1 - 1);
}

/* 64 个线程里只有 8 个到得了。排好 count 个任务，返回一共唤醒了几个线程。 */
static int woken_for(int count) {
  start_idle(COUNT(holders));
  admit_only(8);
  for (int i = 0; i < count; i++)
    assert_ok(submit(gated(&holders[i])));
  workers_may_go = true;
  for (int i = 0; i < 8; i++)
    await_start(&holders[i]);

  uv_mutex_lock(&uv__pool.mutex);
  return COUNT(holders) - (int)uv__pool.idle_threads;
}

TEST(relay_widens, "8 个线程陷在任务里时，20 个任务都已经叫到了线程") {
  assert_int_equal(woken_for(20), 20);
}

TEST(widening_is_gradual, "积压再多，候补也不超过忙着的线程的两倍") {
  assert_true(woken_for(64) <= 8 + 2 * 8);
}

TEST(long_tasks_widen, "知道任务长，提交者自己就唤醒四个线程") {
  start_idle(8);
  admit_only(0);
  uv__pool.tasks_are_long = true;
  for (int i = 0; i < COUNT(jobs); i++)
    assert_ok(submit(gated(&jobs[i])));
  await_idle(8 - 4);
}

static int unlocked_wakeups;

static void count_if_unlocked(void) {
  if (!on_main_thread())
    return;
  assert_ok(pthread_mutex_trylock(&uv__pool.mutex));
  uv_mutex_unlock(&uv__pool.mutex);
  unlocked_wakeups++;
}

TEST(wake_outside_lock, "叫醒线程的时候，锁已经放开了") {
  struct uv__task* task = quick(&jobs[0]);
  start_idle(1);
  spy_sem_post.before = count_if_unlocked;
  assert_ok(submit(task));
  assert_int_equal(unlocked_wakeups, 1);
}

TEST(marker_behind_inbox, "标记重新排队时，也排在收件箱里的任务后面") {
  start_idle(1);
  occupy(holders, 1);
  assert_ok(uv__post(quick(&jobs[0]), UV__WORK_SLOW_IO));
  assert_ok(uv__post(quick(&jobs[1]), UV__WORK_SLOW_IO));
  assert_ok(submit(quick(&jobs[2])));
  release(&holders[0]);
  await_finish(&jobs[1]);
  assert_true(jobs[0].order < jobs[2].order && jobs[2].order < jobs[1].order);
}

static atomic_int accepted, ran;

static void count_run(struct uv__task* task) {
  (void)task;
  ran++;
}

static void post_until_refused(void* unused) {
  static struct uv__task tasks[100000];
  (void)unused;
  for (int i = 0; i < COUNT(tasks); i++) {
    tasks[i].run = count_run;
    if (submit(&tasks[i]) != 0)
      return;
    accepted++;
  }
}

TEST_EACH(close_races_post, 1, 8, "一边提交一边关闭，接收了的任务都会执行") {
  uv_thread_t poster;
  start_idle(n);
  assert_ok(uv_thread_create(&poster, post_until_refused, NULL));
  while (accepted == 0)
    sched_yield();
  uv__threadpool_cleanup();
  assert_ok(uv_thread_join(&poster));
  assert_int_equal(ran, accepted);
}

/* ---- 回到循环 ---- */

static void finish_another(uv_work_t* req, int status) {
  record_callback(req, status);
  int before = spy_write.calls;
  assert_ok(queue(&loop, &b));
  await_earlier_requests();
  assert_int_equal(spy_write.calls, before);
}

TEST(awake_loop_is_not_woken, "循环正在交付时，工作线程交回结果不写描述符") {
  start_idle(1);
  assert_ok(uv_loop_init(&loop));
  assert_ok(uv_queue_work(&loop, &a.req, record_work, finish_another));
  await_earlier_requests(); /* 结果要是正赶上关收件箱，交付时它就是关着的。 */
  finish(&loop);
  assert_int_equal(b.callbacks, 1);
}

TEST(results_wait_between_runs, "两次 uv_run 之间做完的请求，下一次照常交付") {
  start_idle(1);
  assert_ok(uv_loop_init(&loop));
  for (int round = 1; round <= 3; round++) {
    assert_ok(queue(&loop, &a));
    await_earlier_requests();
    assert_false(uv_run(&loop, UV_RUN_NOWAIT));
    assert_int_equal(a.callbacks, round);
  }
}

static void expect_a_first(uv_work_t* req, int status) {
  assert_int_equal(a.callbacks, 1);
  record_callback(req, status);
}

TEST(cancel_in_inbox, "还在收件箱里的请求能取消，回调排在先做完的请求后面") {
  start_idle(1);
  assert_ok(uv_loop_init(&loop));
  assert_ok(queue(&loop, &a));
  occupy(holders, 1);
  assert_ok(uv_queue_work(&loop, &b.req, record_work, expect_a_first));
  assert_ok(queue(&loop, &c));
  assert_ok(uv_cancel((uv_req_t*)&b.req));
  release(&holders[0]);
  finish(&loop);
  assert_true(b.runs == 0 && b.status == UV_ECANCELED && c.runs == 1);
}

/* 取消不发通知，所以循环会不经等待就交付它。 */
static void deliver_without_waiting(void) {
  start_idle(1);
  occupy(holders, 1);
  assert_ok(queue(&loop, &a));
  assert_ok(uv_cancel((uv_req_t*)&a.req));
  uv_run(&loop, UV_RUN_ONCE);
  assert_int_equal(a.callbacks, 1);
}

TEST(quiet_loop_skips_read, "结果已经在手里，又没有通知，循环就不读描述符") {
  assert_ok(uv_loop_init(&loop));
  uv__wakeup_send(&loop.wakeup); /* 做个记号，看它会不会被读走。 */
  deliver_without_waiting();
  assert_true(uv__backend_wait(&loop, 0));
}

TEST(notified_loop_reads, "顺带处理了通知，就要读空描述符，免得下一轮白醒") {
  assert_ok(uv_loop_init(&loop));
  assert_ok(uv_async_init(&loop, &async, NULL));
  assert_ok(uv_async_send(&async));
  deliver_without_waiting();
  assert_false(uv__backend_wait(&loop, 0));
}

/* ---- 自旋 ---- */

static uv_timer_t timer;

static void resubmit_until_closed(uv_work_t* req, int status) {
  record_callback(req, status);
  if (a.callbacks == 1000)
    uv_async_send(&async);
  if (!uv_is_closing((uv_handle_t*)&timer))
    assert_ok(uv_queue_work(&loop, req, record_work, resubmit_until_closed));
}

static void close_timer(uv_timer_t* handle) {
  uv_close((uv_handle_t*)handle, NULL);
}

static void start_timer(uv_async_t* handle) {
  assert_ok(uv_timer_start(&timer, close_timer, 1, 0));
  uv_close((uv_handle_t*)handle, NULL);
}

TEST(stream_starves_nobody,
     "请求来回不停时，句柄和定时器照常回调；停下之后，线程全都睡着") {
  assert_ok(uv_loop_init(&loop));
  assert_ok(uv_timer_init(&loop, &timer));
  assert_ok(uv_async_init(&loop, &async, start_timer));
  assert_ok(uv_queue_work(&loop, &a.req, record_work, resubmit_until_closed));
  finish(&loop);
  await_idle(4);
}

enum { TICKS = 5000, READS_WITHOUT_SPIN = 20 };

/* 让循环一毫秒醒一次，共 TICKS 轮，返回其中自旋了几轮：自旋会不停地看表。 */
static int count_spins(uv_run_mode mode) {
  int spins = 0;
  for (int i = 0; i < TICKS; i++) {
    int before = spy_clock_gettime.calls;
    assert_true(uv_run(&loop, mode));
    spins += spy_clock_gettime.calls - before > READS_WITHOUT_SPIN;
  }
  return spins;
}

static void tick(uv_timer_t* handle) {
  (void)handle;
}

static void set_up_ticking(void) {
  use_fake_clock(0);
  set_pool_size(1);
  occupy(holders, 1);
  assert_ok(uv_loop_init(&loop));
  assert_ok(uv_timer_init(&loop, &timer));
  assert_ok(uv_timer_start(&timer, tick, 1, 1));
}

TEST(no_pointless_spin, "没有请求在途，或者本来就不会睡时，循环不自旋") {
  set_up_ticking();
  assert_int_equal(count_spins(UV_RUN_ONCE), 0);
  assert_ok(queue(&loop, &a));
  assert_int_equal(count_spins(UV_RUN_NOWAIT), 0);
}

TEST(spin_backs_off, "自旋总是落空时，循环一百轮里试不到一次，但不会永远放弃") {
  set_up_ticking();
  assert_ok(queue(&loop, &a));
  for (int round = 0; round < 2; round++) {
    int spins = count_spins(UV_RUN_ONCE);
    assert_true(spins > 0 && spins < TICKS / 100);
  }
  assert_int_equal(uv_now(&loop), 2 * TICKS);
}

/* ---- 攒一批 ---- */

static struct request batch[8];
static int writes_before;

/* 八个请求排在两道闸后面：前三个等 holders[0]，其余的还要等 holders[1]。 */
static void queue_behind_gates(void) {
  set_pool_size(1);
  occupy(holders, 1);
  assert_ok(uv_loop_init(&loop));
  for (int i = 0; i < COUNT(batch); i++) {
    if (i == 3)
      assert_ok(submit(gated(&holders[1])));
    assert_ok(queue(&loop, &batch[i]));
  }
  loop.waiting.way = UV__WAIT_BATCH;
  writes_before = spy_write.calls;
}

static void finish_three(void) {
  release(&holders[0]);
  await_start(&holders[1]);
  assert_int_equal(spy_write.calls, writes_before);
}

static void finish_three_then_all(void) {
  finish_three();
  release(&holders[1]);
  await_earlier_requests();
}

TEST(batch_wakes_once, "攒一批时，结果不够数就不唤醒循环；八个结果只唤醒一次") {
  queue_behind_gates();
  spy_ppoll.before = finish_three_then_all;
  assert_false(uv_run(&loop, UV_RUN_ONCE));
  assert_int_equal(spy_write.calls, writes_before + 1);
}

TEST(batch_times_out, "其余的任务阻塞了，凑不满一批，已经做完的照样交付") {
  queue_behind_gates();
  spy_ppoll.before = finish_three;
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_int_equal(spy_ppoll.calls, 1);
  assert_true(batch[2].callbacks == 1 && batch[3].callbacks == 0);
}

TEST(batch_backs_off,
     "自旋落空就改成攒一批；总是凑不满，一百轮里也试不到一次") {
  set_up_ticking();
  for (int i = 0; i < COUNT(batch); i++)
    assert_ok(queue(&loop, &batch[i]));
  count_spins(UV_RUN_ONCE);
  assert_true(spy_ppoll.calls > 0 && spy_ppoll.calls < TICKS / 100);
}

TEST(long_tasks_skip_inbox,
     "连一批也等不到，提交就不走收件箱；从头再试时又改回来") {
  start_idle(1); /* 唤醒过一个线程，收件箱才是开着的。 */
  set_up_ticking();
  assert_ok(queue(&loop, &a));
  while (loop.waiting.way != UV__WAIT_SLEEP)
    uv_run(&loop, UV_RUN_ONCE);
  assert_ok(submit(quick(&jobs[0])));
  assert_false(uv__inbox_has_nodes(&uv__pool.inbox));

  while (loop.waiting.way == UV__WAIT_SLEEP)
    uv_run(&loop, UV_RUN_ONCE);
  assert_ok(submit(quick(&jobs[1])));
  assert_true(uv__inbox_has_nodes(&uv__pool.inbox));
}

TEST(request_size, "uv_work_t 不比 libuv 的大") {
  assert_true(sizeof(uv_work_t) <= 16 * sizeof(void*)); /* 64 位上是 128 字节 */
}
