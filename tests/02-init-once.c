/* 第 2 阶段的承诺：线程池的启动，以及线程和同步原语。 */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>

#include <pool.h>
#include <process.h>
#include <runner.h>
#include <spies.h>

static uv_sem_t gate;

TEST(lazy_start, "用到之前没有线程；启动返回时，四个 libuv-worker 都已就位") {
  assert_int_equal(count_workers(), 0);
  assert_string_equal(stderr_of(uv__threadpool_start), "");
  assert_int_equal(count_workers(), 4);
}

static void race_to_start(void* unused) {
  (void)unused;
  uv_sem_wait(&gate);
  uv__threadpool_start();
  assert_int_equal(count_workers(), 4);
}

TEST(racing_starts, "八个线程同时要求启动，也只创建一批，而且都等到启动完成") {
  uv_thread_t racers[8];

  assert_ok(uv_sem_init(&gate, 0));
  for (int i = 0; i < COUNT(racers); i++)
    assert_ok(uv_thread_create(&racers[i], race_to_start, NULL));
  for (int i = 0; i < COUNT(racers); i++)
    uv_sem_post(&gate);
  for (int i = 0; i < COUNT(racers); i++)
    assert_ok(uv_thread_join(&racers[i]));
  assert_int_equal(spy_pthread_create.calls, COUNT(racers) + 4);
}

TEST(size_read_once, "UV_THREADPOOL_SIZE 决定线程数，而且只读一次") {
  set_pool_size(6);
  uv__threadpool_start();
  set_pool_size(9);
  uv__threadpool_start();
  assert_int_equal(count_workers(), 6);
}

static unsigned size;

static void read_size(void) {
  size = uv__threadpool_size();
}

/* 把环境变量设成 text 再读，结果放在 size 里，返回警告的内容。 */
static const char* warning_for(const char* text) {
  setenv("UV_THREADPOOL_SIZE", text, 1);
  return stderr_of(read_size);
}

TEST(valid_sizes, "线程数限制在 1 到 1024；空值、空白、正号、前导零都不碍事") {
  static const struct {
    const char* text;
    unsigned size;
  } cases[] = {
      {"1", 1},
      {"0", 1},
      {"1024", 1024},
      {"1025", 1024},
      {"", 4},
      {" \r", 4},
      {" 8 ", 8},
      {"8\r", 8},
      {"\t8\r\n", 8},
      {"+8", 8},
      {"010", 10},
      {"4294967296", 1024},
      {"99999999999999999999999999", 1024},
      {"000000000000000000000007", 7},
  };
  for (int i = 0; i < COUNT(cases); i++) {
    assert_string_equal(warning_for(cases[i].text), "");
    assert_int_equal(size, cases[i].size);
  }
}

static void assert_one_line_with(const char* text, const char* words) {
  assert_non_null(strstr(text, words));
  assert_string_equal(strchr(text, '\n'), "\n");
}

TEST(invalid_sizes, "线程数写错了就用 4，并用一行警告指出变量和它的值") {
  static const char* const cases[] = {"abc", "0x10", "1e3", "8abc", "4.5", "-1",
                                      " -8", "８",   "+",   "1 2",  "%s%n"};
  for (int i = 0; i < COUNT(cases); i++) {
    const char* warning = warning_for(cases[i]);
    assert_int_equal(size, 4);
    assert_one_line_with(warning, "UV_THREADPOOL_SIZE");
    assert_one_line_with(warning, cases[i]);
  }
  assert_one_line_with(warning_for("8\n9"), "8\\x0a9");
}

TEST_EACH(static_array, 1, 5, "不超过四个线程时不分配内存") {
  set_pool_size(n);
  uv__threadpool_start();
  assert_int_equal(allocations() > 0, n > 4);
  assert_int_equal(count_workers(), n);
}

TEST(allocation_fails, "分配不到内存就退回四个线程，并给出警告") {
  set_pool_size(16);
  fail_after(&spy_malloc, 0, ENOMEM);
  assert_one_line_with(stderr_of(uv__threadpool_start),
                       "16 个工作线程只启动了 4 个");
  assert_int_equal(count_workers(), 4);
}

TEST_EACH(creation_fails, 0, 3, "线程创建失败时，留用已经启动的，并给出警告") {
  fail_after(&spy_pthread_create, n, EAGAIN);
  assert_one_line_with(stderr_of(uv__threadpool_start), "只启动了");
  assert_int_equal(count_workers(), n);
  assert_int_equal(uv__pool.nthreads, n);
}

TEST(fatal_names_call, "遇到无法恢复的错误时，先说出是哪个调用失败") {
  fail_after(&spy_pthread_atfork, 0, ENOMEM);
  assert_aborts(uv__threadpool_start, "pthread_atfork");
}

/* musl 给的栈比要的多一点零头，这里抹掉。 */
static size_t stack_size_of(uv_thread_t thread) {
  pthread_attr_t attr;
  size_t bytes;
  assert_ok(pthread_getattr_np(thread, &attr));
  assert_ok(pthread_attr_getstacksize(&attr, &bytes));
  pthread_attr_destroy(&attr);
  return bytes - bytes % (64 << 10);
}

TEST(worker_stack, "不管默认的栈多大，工作线程的栈都是 8 MiB") {
  pthread_attr_t small;
  assert_ok(pthread_attr_init(&small));
  assert_ok(pthread_attr_setstacksize(&small, 2 << 20));
  assert_ok(pthread_setattr_default_np(&small)); /* 相当于 ulimit -s 2048 */

  uv__threadpool_start();
  assert_int_equal(stack_size_of(uv__pool.threads[0]), 8 << 20);
}

static void measure_stack(void* bytes) {
  *(size_t*)bytes = stack_size_of(pthread_self());
}

TEST_EACH(default_stack, 0, 1,
          "普通线程的栈跟随此刻的限额；限额太小就用 2 MiB") {
  struct rlimit usual, in_force;
  uv_thread_t thread;
  size_t bytes = 0;
  assert_ok(getrlimit(RLIMIT_STACK, &usual));

  const struct rlimit changed = {n == 0 ? 3 << 20 : 4096, usual.rlim_max};
  assert_ok(setrlimit(RLIMIT_STACK, &changed));
  assert_ok(getrlimit(RLIMIT_STACK, &in_force)); /* qemu 不理会这项设置。 */
  int err = uv_thread_create(&thread, measure_stack, &bytes);
  assert_ok(setrlimit(RLIMIT_STACK, &usual));
  assert_ok(err);
  assert_ok(uv_thread_join(&thread));
  assert_int_equal(bytes,
                   in_force.rlim_cur > 4096 ? in_force.rlim_cur : 2 << 20);
}

static void start_own_pool(void) {
  assert_int_equal(count_workers(), 0);
  set_pool_size(2);
  uv__threadpool_start();
  assert_int_equal(count_workers(), 2);
}

TEST_EACH(child_restarts, 4, 5,
          "fork 出的子进程会启动自己的线程，父进程不受影响") {
  set_pool_size(n);
  uv__threadpool_start();
  assert_ok(in_child(start_own_pool));
  assert_int_equal(count_workers(), n);
}

static void take_long_name(void* name) {
  assert_int_equal(uv_thread_setname(NULL), UV_EINVAL);
  assert_ok(uv_thread_setname("a-name-longer-than-the-limit"));
  assert_ok(prctl(PR_GET_NAME, name));
}

TEST(thread_options, "太小的栈会补足，太长的线程名会截短") {
  const uv_thread_options_t tiny = {UV_THREAD_HAS_STACK_SIZE, 1};
  uv_thread_t thread;
  char name[16] = "";

  assert_ok(uv_thread_create_ex(&thread, &tiny, take_long_name, name));
  assert_ok(uv_thread_join(&thread));
  assert_string_equal(name, "a-name-longer-t");
}

static struct {
  uv_mutex_t mutex;
  uv_cond_t cond;
  int arrived;
} meeting;

static void meet_the_others(void* unused) {
  (void)unused;
  uv_mutex_lock(&meeting.mutex);
  if (++meeting.arrived == 3)
    uv_cond_broadcast(&meeting.cond);
  while (meeting.arrived < 3)
    uv_cond_wait(&meeting.cond, &meeting.mutex);
  uv_mutex_unlock(&meeting.mutex);
}

TEST(broadcast, "等条件变量时会放开锁，广播能唤醒所有等待者") {
  uv_thread_t threads[3];

  assert_ok(uv_mutex_init(&meeting.mutex));
  assert_ok(uv_cond_init(&meeting.cond));
  for (int i = 0; i < COUNT(threads); i++)
    assert_ok(uv_thread_create(&threads[i], meet_the_others, NULL));
  for (int i = 0; i < COUNT(threads); i++)
    assert_ok(uv_thread_join(&threads[i]));
  assert_int_equal(meeting.arrived, 3);
  uv_cond_destroy(&meeting.cond);
  uv_mutex_destroy(&meeting.mutex);
}

static atomic_bool slept, gate_opened;

static void sleep_then_wait(void* unused) {
  struct timespec before, after;
  (void)unused;

  clock_gettime(CLOCK_MONOTONIC, &before);
  uv_sleep(20);
  clock_gettime(CLOCK_MONOTONIC, &after);
  assert_true((after.tv_sec - before.tv_sec) * 1000000000LL + after.tv_nsec -
                  before.tv_nsec >=
              20000000);

  slept = true;
  uv_sem_wait(&gate);
  assert_true(gate_opened);
}

TEST(signals_do_not_cut_waits, "信号不会让 uv_sleep 和 uv_sem_wait 提前返回") {
  uv_thread_t thread;

  assert_ok(uv_sem_init(&gate, 0));
  assert_ok(uv_thread_create(&thread, sleep_then_wait, NULL));
  for (int after_sleep = 0; after_sleep < 20; after_sleep += slept) {
    interrupt(thread);
    sched_yield();
  }
  gate_opened = true;
  uv_sem_post(&gate);
  assert_ok(uv_thread_join(&thread));
}
