/* 读者自己的线程池要守的约定，见 doc/exercises.md。名字的前缀说明它属于哪一步。 */
#include <signal.h>

#include <../tools/exercise/pool/probe.h>
#include <pool.h>
#include <process.h>
#include <spies.h>

enum { MANY = 200, FEW = 12, POSTERS = 4 };

/* 比固定大小的队列通常能放下的多。这种错误用不着 TSan 来找，它又太慢。 */
#ifdef UNDER_TSAN
enum { BACKLOG = MANY };
#else
enum { BACKLOG = 5000 };
#endif

static struct probe plain[MANY], slow[FEW];

/* 提交 count 个任务，等线程池停下来。 */
static void post_all(struct probe* probes, int count, bool is_open) {
  for (int i = 0; i < count; i++)
    post(prepare(&probes[i], is_open), probes == slow ? UV__WORK_SLOW_IO
                                       : i % 2        ? UV__WORK_FAST_IO
                                                      : UV__WORK_CPU);
  settle();
}

static void expect_each_ran_once(const struct probe* probes, int count) {
  for (int i = 0; i < count; i++)
    expect(probes[i].runs == 1, "线程都停下了，第 %d 个任务执行了 %d 次。",
           i + 1, probes[i].runs);
}

static void expect_in_order(const struct probe* probes, int count) {
  expect_each_ran_once(probes, count);
  for (int i = 1; i < count; i++)
    expect(probes[i - 1].order < probes[i].order,
           "第 %d 个任务比第 %d 个先开始。", i + 1, i);
}

static void post_share(void* first) {
  for (int i = 0; i < MANY / POSTERS; i++)
    post(prepare((struct probe*)first + i, true), UV__WORK_CPU);
}

static void post_from_threads(void) {
  uv_thread_t posters[POSTERS];
  for (size_t i = 0; i < POSTERS; i++)
    assert_ok(
        uv_thread_create(&posters[i], post_share, &plain[i * MANY / POSTERS]));
  for (int i = 0; i < POSTERS; i++)
    assert_ok(uv_thread_join(&posters[i]));
  settle();
  expect_each_ran_once(plain, MANY);
}

/* ---- 提交 ---- */

TEST(post_runs, "任务在别的线程里执行；做完之后，线程都睡下") {
  for (int i = 0; i < 3; i++) {
    post_all(&plain[i], 1, true);
    expect_each_ran_once(plain, i + 1);
    expect(plain[i].thread != gettid(), "任务是提交者自己执行的。");
  }
}

static atomic_int backlog_runs;

static void count_run(struct uv__task* task) {
  (void)task;
  backlog_runs++;
}

TEST_EACH(post_never_waits, UV__WORK_FAST_IO, UV__WORK_SLOW_IO,
          "不管积压了多少任务，提交都立即返回，任务一个不丢") {
  static struct uv__task backlog[BACKLOG];
  post_all(plain, FEW, false);
  for (int i = 0; i < BACKLOG; i++) {
    backlog[i].run = count_run;
    int err = uv__post(&backlog[i], (enum uv__work_kind)n);
    expect(err == 0, "积压了 %d 个任务时，uv__post 返回了 %d。", i, err);
  }
  release(plain, FEW);
  expect_each_ran_once(plain, FEW);
  expect(backlog_runs == BACKLOG, "积压了 %d 个任务，执行了 %d 次。", BACKLOG,
         backlog_runs);
}

TEST(post_together, "几个线程同时提交，每个任务都恰好执行一次") {
  post_all(slow, 1, true);
  post_from_threads();
}

static void post_next_and_free(struct uv__task* task) {
  memset(task, 0xa5, sizeof(*task));
  free(task);
  post(&plain[0].task, UV__WORK_CPU);
}

TEST(post_inside_task, "任务可以释放自己，也可以再提交任务") {
  struct uv__task* task = calloc(1, sizeof(*task));
  task->run = post_next_and_free;
  prepare(plain, true);
  post(task, UV__WORK_CPU);
  settle();
  expect_each_ran_once(plain, 1);
}

/* ---- 大小 ---- */

static void expect_size(int size) {
  int before = started;
  post_all(plain, FEW, false);
  expect(started - before == size, "同时执行了 %d 个任务，应当是 %d 个。",
         started - before, size);
  release(plain, FEW);
  expect_each_ran_once(plain, FEW);
  expect(threads_used(plain, FEW) == size, "先后用了 %d 个线程，应当是 %d 个。",
         threads_used(plain, FEW), size);
}

TEST(size_default, "默认能同时执行四个任务，线程睡过一觉之后也一样") {
  expect_size(4);
  expect_size(4);
}

TEST_EACH(size_from_environment, 1, 8,
          "UV_THREADPOOL_SIZE 决定能同时执行几个任务") {
  set_pool_size(n);
  expect_size(n);
}

#ifndef UNDER_TSAN /* 它跟踪这么多线程太慢了。 */
TEST(size_largest, "线程数可以多到 1024") {
  static struct probe crowd[MAX_THREADPOOL_SIZE];
  set_pool_size(MAX_THREADPOOL_SIZE);
  post_all(crowd, MAX_THREADPOOL_SIZE, false);
  expect(started == MAX_THREADPOOL_SIZE, "同时执行了 %d 个任务。", started);
}
#endif

TEST(size_keeps_order, "任务按提交的顺序开始") {
  set_pool_size(1);
  post_all(plain, FEW, false);
  release(plain, FEW);
  expect_in_order(plain, FEW);
}

/* ---- 用到时才启动 ---- */

TEST(lazy_no_threads, "第一次提交之前没有线程") {
  expect(spy_pthread_create.calls == 0, "已经创建了 %d 个线程。",
         spy_pthread_create.calls);
}

TEST(lazy_size_is_fixed, "线程数在第一次提交时定下，以后不再改变") {
  set_pool_size(2);
  post_all(slow, 1, true);
  set_pool_size(6);
  expect_size(2);
}

TEST(lazy_racing_posts, "几个线程同时做第一次提交，线程也只有一批") {
  set_pool_size(2);
  post_from_threads();
  expect(threads_used(plain, MANY) <= 2, "用了 %d 个线程，最多只该有 2 个。",
         threads_used(plain, MANY));
}

/* ---- 慢任务的上限 ---- */

static void expect_cap(int size) {
  int before = started, cap = (size + 1) / 2;
  post_all(slow, FEW, false);
  expect(started - before == cap,
         "%d 个线程时，同时执行了 %d 个慢任务，应当是 %d 个。", size,
         started - before, cap);
}

TEST_EACH(slow_cap, 1, 8, "慢任务最多占一半线程，其余的都能留给普通任务") {
  set_pool_size(n);
  expect_cap(n);
  post_all(plain, FEW, false);
  expect(started == n, "有 %d 个线程闲着，普通任务却还在等。", n - started);
}

TEST(slow_excludes_fast_io, "UV__WORK_FAST_IO 是普通任务，不受上限的约束") {
  for (int i = 0; i < FEW; i++)
    post(prepare(&plain[i], false), UV__WORK_FAST_IO);
  settle();
  expect(started == 4, "同时执行了 %d 个，应当是 4 个。", started);
}

TEST(slow_slot_returns, "慢任务每做完一个，就按顺序放进下一个") {
  expect_cap(4);
  for (int i = 2; i < FEW; i++) {
    release(&slow[i - 2], 1);
    expect(started == i + 1, "做完 %d 个之后，一共开始了 %d 个，应当是 %d 个。",
           i - 1, started, i + 1);
    expect_each_ran_once(slow, i + 1);
  }
}

TEST(slow_cap_is_stable, "做过一批任务之后，名额不多也不少") {
  post_all(slow, FEW, true);
  post_all(plain, FEW, true);
  expect_cap(4);
}

TEST(slow_after_backlog, "慢任务排队时线程都在忙；线程空出来，名额就用满") {
  post_all(plain, 4, false);
  post_all(slow, FEW, false);
  release(plain, 4);
  expect(started == 6, "同时执行了 %d 个慢任务，应当是 2 个。", started - 4);
}

static enum uv__work_kind flood_kind;
static struct probe* victim;

/* 每执行一次就再提交自己，直到 victim 开始。 */
static void flood(struct uv__task* task) {
  static atomic_int rounds;
  expect(++rounds < 10000, "%s执行了一万个，另一类的还在等。",
         flood_kind == UV__WORK_CPU ? "普通任务" : "慢任务");
  if (victim->runs == 0)
    post(task, flood_kind);
}

static void expect_turn_in_flood(enum uv__work_kind kind, struct probe* other) {
  static struct uv__task floods[2] = {{.run = flood}, {.run = flood}};
  flood_kind = kind;
  victim = other;
  set_pool_size(1);
  post_all(plain, 1, false);
  post(&floods[0], flood_kind);
  post(&floods[1], flood_kind);
  post_all(victim, 1, true);
  release(plain, 1);
  expect_each_ran_once(victim, 1);
}

TEST(slow_gets_turn, "普通任务源源不断，慢任务也轮得到") {
  expect_turn_in_flood(UV__WORK_CPU, slow);
}

TEST(slow_gives_turn, "慢任务源源不断，普通任务也轮得到") {
  expect_turn_in_flood(UV__WORK_SLOW_IO, &plain[1]);
}

/* ---- 关闭 ---- */

static atomic_int finished_at_close = -1;

static void close_pool(void* unused) {
  (void)unused;
  uv__threadpool_cleanup();
  finished_at_close = finished;
}

static void expect_refusal(void) {
  static struct probe late;
  for (int kind = UV__WORK_CPU; kind <= UV__WORK_SLOW_IO; kind++) {
    int err = uv__post(prepare(&late, true), (enum uv__work_kind)kind);
    settle();
    expect(err == UV_EINVAL, "uv__post 返回了 %d，应当是 UV_EINVAL。", err);
    expect(late.runs == 0, "被拒绝的任务执行了。");
  }
}

TEST(close_stops_threads,
     "关闭之后线程都不在了，提交被拒绝；再关闭一次没有影响") {
  expect_size(4);
  uv__threadpool_cleanup();
  settle();
  for (int i = 0; i < FEW; i++)
    expect(tgkill(getpid(), plain[i].thread, 0) != 0, "还有工作线程没有退出。");
  uv__threadpool_cleanup();
  expect_refusal();
}

TEST_EACH(close_drains, 1, 4,
          "关闭会等已经接收的任务做完，包括还在等名额的慢任务") {
  uv_thread_t closer;
  set_pool_size(n);
  post_all(slow, FEW, false);
  post_all(plain, FEW, false);
  assert_ok(uv_thread_create(&closer, close_pool, NULL));
  settle();
  expect_refusal();
  release(plain, FEW);
  expect(started - finished <= (n + 1) / 2,
         "关闭期间，同时执行了 %d 个慢任务。", started - finished);
  release(slow, FEW);
  assert_ok(uv_thread_join(&closer));
  expect(finished_at_close == 2 * FEW,
         "接收了 %d 个任务，关闭返回时做完了 %d 个。", 2 * FEW,
         finished_at_close);
}

TEST_EACH(close_while_closing, 1, 3, "第一次关闭还在等时再关闭，任务照样做完") {
  uv_thread_t closers[2];
  set_pool_size(n);
  post_all(slow, FEW, false);
  post_all(plain, FEW, false);
  for (int i = 0; i < COUNT(closers); i++) {
    assert_ok(uv_thread_create(&closers[i], close_pool, NULL));
    settle();
  }
  release(slow, FEW);
  release(plain, FEW);
  expect_each_ran_once(slow, FEW);
  expect_each_ran_once(plain, FEW);
  for (int i = 0; i < COUNT(closers); i++)
    assert_ok(uv_thread_join(&closers[i]));
}

TEST(close_unstarted, "关闭从未启动的线程池，不创建线程") {
  uv__threadpool_cleanup();
  expect_refusal();
  expect(spy_pthread_create.calls == 0, "创建了 %d 个线程。",
         spy_pthread_create.calls);
}
