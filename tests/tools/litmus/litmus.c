/* 一次被合并的发送，缩到只剩四步。开始时 data 是 0，pending 是 1。
 *
 *     发送者              循环线程
 *     写 data = 1         清 pending
 *     查 pending          读 data
 *
 * 查到 1（于是不唤醒）而又读到 0（回调没看见），通知就丢了。四步的任何一种
 * 交错都得不出这个结果。这里给每一步换上不同的写法，在两个真的线程上反复试。
 * 想试别的组合，就在 trials 里添一行。
 */
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* 隔开 128 字节，各占一条缓存行。 */
static alignas(128) atomic_int data;
static alignas(128) atomic_int pending;
static alignas(128) pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* ---- 发送者的各种写法，返回查到的 pending ---- */

static int send_relaxed(void) {
  atomic_store_explicit(&data, 1, memory_order_relaxed);
  return atomic_load_explicit(&pending, memory_order_relaxed);
}

static int send_release_acquire(void) {
  atomic_store_explicit(&data, 1, memory_order_release);
  return atomic_load_explicit(&pending, memory_order_acquire);
}

static int send_seq_cst(void) {
  atomic_store(&data, 1);
  return atomic_load(&pending);
}

static int send_rmw(void) {
  atomic_store_explicit(&data, 1, memory_order_relaxed);
  return atomic_fetch_or(&pending, 0);
}

static int send_release_relaxed(void) {
  atomic_store_explicit(&data, 1, memory_order_release);
  return atomic_load_explicit(&pending, memory_order_relaxed);
}

static int send_fenced(void) {
  atomic_store_explicit(&data, 1, memory_order_release);
  atomic_thread_fence(memory_order_seq_cst);
  return atomic_load_explicit(&pending, memory_order_relaxed);
}

static int send_locked(void) {
  pthread_mutex_lock(&mutex);
  int seen = send_relaxed(); /* 和工作线程一样，在锁里发送。 */
  pthread_mutex_unlock(&mutex);
  return seen;
}

/* ---- 循环线程的各种写法，返回读到的 data ---- */

static int loop_relaxed(void) {
  atomic_store_explicit(&pending, 0, memory_order_relaxed);
  return atomic_load_explicit(&data, memory_order_relaxed);
}

static int loop_release_acquire(void) {
  atomic_store_explicit(&pending, 0, memory_order_release);
  return atomic_load_explicit(&data, memory_order_acquire);
}

static int loop_seq_cst(void) {
  atomic_store(&pending, 0);
  return atomic_load(&data);
}

static int loop_rmw(void) {
  atomic_exchange(&pending, 0);
  return atomic_load(&data);
}

static int loop_locked(void) {
  atomic_exchange(&pending, 0);
  pthread_mutex_lock(&mutex);
  int seen = atomic_load_explicit(&data, memory_order_relaxed);
  pthread_mutex_unlock(&mutex);
  return seen;
}

static const struct trial {
  int (*send)(void);
  int (*loop)(void);
  bool may_lose; /* C11 是否允许丢 */
  const char* name;
} trials[] = {
    {send_relaxed, loop_relaxed, true, "四步都是 relaxed"},
    {send_release_acquire, loop_release_acquire, true,
     "写用 release，读用 acquire"},
    {send_seq_cst, loop_seq_cst, false, "四步都是 seq_cst"},
    {send_rmw, loop_rmw, false, "查和清都是读—改—写（本库）"},
    {send_rmw, loop_relaxed, true, "同 4，但清改成 relaxed 写"},
    {send_release_relaxed, loop_rmw, true,
     "同 4，但查改成 relaxed 读（libuv）"},
    {send_fenced, loop_rmw, false, "同 6，查之前加一道屏障"},
    {send_locked, loop_locked, false, "同 6，data 用锁保护"},
};

/* ---- 以下只是让两个线程一轮轮地同时起跑 ---- */

enum { MILLISECONDS_PER_TRIAL = 250, MAX_DELAY = 400, STOP = -1 };

static alignas(128) atomic_long started; /* 主线程发令：第几轮，或者 STOP */
static alignas(128) atomic_long finished; /* 循环线程跑完了第几轮 */
static int data_seen;                     /* 它在那一轮读到的 data */

static cpu_set_t other_cpus; /* 留给循环线程的核 */

/* 把主线程钉在现在这个核上：两个线程要是被排到一起，就什么也碰不上。 */
static void divide_cpus(void) {
  cpu_set_t mine;

  CPU_ZERO(&mine);
  CPU_SET(sched_getcpu(), &mine);
  sched_getaffinity(0, sizeof(other_cpus), &other_cpus);
  CPU_XOR(&other_cpus, &other_cpus, &mine);
  sched_setaffinity(0, sizeof(mine), &mine);
}

/* 等计数器离开 old，返回新值。等得久了就让出 CPU，对方也许在同一个核上。 */
static long await_change(atomic_long* counter, long old) {
  long now;
  for (int spins = 0; (now = atomic_load(counter)) == old; spins++)
    if (spins > 10000)
      sched_yield();
  return now;
}

/* 两边各自随机地慢一点，总有一些轮次恰好对齐。 */
static void dawdle(unsigned* seed) {
  for (volatile int delay = rand_r(seed) % MAX_DELAY; delay > 0; delay--)
    continue;
}

static void* play_loop(void* arg) {
  const struct trial* trial = arg;
  unsigned seed = 1;

  sched_setaffinity(0, sizeof(other_cpus),
                    &other_cpus); /* 没有别的核就算了。 */
  for (long round = 0; (round = await_change(&started, round)) != STOP;) {
    atomic_load(&data); /* 先读进自己的缓存：待会儿读得快，才容易抢到前面。 */
    dawdle(&seed);
    data_seen = trial->loop();
    atomic_store(&finished, round);
  }
  return NULL;
}

static bool loses(const struct trial* trial, long round, unsigned* seed) {
  atomic_store(&data, 0);
  atomic_store(&pending, 1);
  atomic_store(&started, round);
  dawdle(seed);
  int pending_seen = trial->send();
  await_change(&finished, round - 1);
  return pending_seen == 1 && data_seen == 0;
}

static long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* 试一种写法，打印一行，返回丢了几次。 */
static long run(const struct trial* trial) {
  pthread_t thread;
  long rounds = 0, lost = 0, start = milliseconds();
  unsigned seed = 2;

  started = finished = 0;
  if (pthread_create(&thread, NULL, play_loop, (void*)trial) != 0) {
    fputs("创建不了第二个线程。\n", stderr);
    exit(1);
  }
  while (milliseconds() - start < MILLISECONDS_PER_TRIAL)
    lost += loses(trial, ++rounds, &seed);
  atomic_store(&started, STOP);
  pthread_join(thread, NULL);

  printf("%2d %8ld %8ld  %s  %s\n", (int)(trial - trials) + 1, rounds, lost,
         trial->may_lose ? "允许" : "禁止", trial->name);
  return lost;
}

int main(void) {
  long allowed = 0, forbidden = 0;

  divide_cpus();
  puts("       轮数     丢了  C11   写法");
  for (size_t i = 0; i < sizeof(trials) / sizeof(trials[0]); i++)
    *(trials[i].may_lose ? &allowed : &forbidden) += run(&trials[i]);

  if (forbidden > 0)
    puts(
        "\n标着“禁止”的写法丢了通知：要么标错了，要么编译器、CPU 或模拟器有问题。");
  else if (allowed == 0)
    puts("\n一次也没丢。这个实验要两个核同时空着；碰不上，不说明写法是对的。");
  return forbidden > 0;
}
