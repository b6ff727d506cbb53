/* 探索器自己的试题：每个场景的说明以正确的结论开头。对的写法和错的写法成对出现。 */
#include <assert.h>
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include <queue.h>
#include <scenario.h>

static atomic_int flag, count;
static int data;
static sem_t sem;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;

static void run_twice(uv_thread_cb entry) {
  uv_thread_t other = spawn(entry, NULL);
  entry(NULL);
  join(other);
}

static long microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* ---- 原子操作 ---- */

static void add_by_cas(void* unused) {
  (void)unused;
  int seen = count;
  while (!atomic_compare_exchange_weak(&count, &seen, seen + 1))
    continue;
}

SCENARIO(cas, 0, "ok：用比较并交换加一") {
  run_twice(add_by_cas);
  explore_check(count == 2, "两次加一都生效", NULL);
}

static void add_by_store(void* unused) {
  (void)unused;
  atomic_store(&count, atomic_load(&count) + 1);
}

SCENARIO(load_store, 0, "assert：分两步加一") {
  run_twice(add_by_store);
  explore_check(count == 2, "两次加一都生效", NULL);
}

static void subtract_one(void* unused) {
  (void)unused;
  count--;
}

SCENARIO(negative, 0, "assert：减到零以下") {
  run_twice(subtract_one);
  explore_check(count >= 0, "计数不是负数", NULL);
}

static void publish_after_fence(void* unused) {
  (void)unused;
  data = 1;
  atomic_thread_fence(memory_order_release);
  atomic_store_explicit(&flag, 1, memory_order_relaxed);
}

static void receive(memory_order fence) {
  spawn(publish_after_fence, NULL);
  while (!atomic_load_explicit(&flag, memory_order_relaxed))
    continue;
  atomic_thread_fence(fence);
  explore_check(data == 1, "看得见数据", NULL);
}

SCENARIO(fences, 0, "ok：两边都有栅栏") {
  receive(memory_order_acquire);
}

SCENARIO(one_fence, 0, "race：只有一边有栅栏") {
  receive(memory_order_relaxed);
}

static void read_if_early(void* unused) {
  (void)unused;
  if (atomic_load_explicit(&flag, memory_order_relaxed) == 0)
    count = data;
}

/* 写在第一个岔口之前，读要换一条路才发生：回溯时不能忘掉那次写。 */
SCENARIO(late_race, 0, "race：竞争的两次访问隔着一个岔口") {
  uv_thread_t other = spawn(read_if_early, NULL);
  data = 1;
  flag = 1;
  join(other);
}

/* ---- 自旋 ---- */

static void add_under_spinlock(void* unused) {
  (void)unused;
  while (atomic_exchange(&flag, 1))
    sched_yield();
  data++;
  flag = 0;
}

SCENARIO(spinlock, 0, "ok：自旋锁") {
  run_twice(add_under_spinlock);
}

static void add_under_trylock(void* unused) {
  (void)unused;
  if (pthread_mutex_trylock(&mutex) == 0) {
    data++;
    pthread_mutex_unlock(&mutex);
  }
}

SCENARIO(trylock, 0, "assert：trylock 可能失败") {
  run_twice(add_under_trylock);
  explore_check(data == 2, "两次加一都生效", NULL);
}

SCENARIO(spin_alone, 0, "spin：等一个没有人会置的标志") {
  while (!flag)
    continue;
}

SCENARIO(empty_loop, 0, "spin：连内存都不碰的死循环") {
  for (;;)
    continue;
}

SCENARIO(busy_loop, 0, "endless：不停地改东西的死循环") {
  for (;;)
    count++;
}

static void set_and_unpark(void* unused) {
  (void)unused;
  flag = 1;
  if (count)
    sem_post(&sem);
}

static void spin_then_park(bool checks_again) {
  sem_init(&sem, 0, 0);
  spawn(set_and_unpark, NULL);
  for (long end = microseconds() + 20; microseconds() < end;)
    if (flag)
      return;
  count = 1;
  if (!checks_again || !flag)
    sem_wait(&sem);
}

SCENARIO(park, 0, "ok：自旋一阵，登记，再看一眼才睡") {
  spin_then_park(true);
}

SCENARIO(park_blindly, 0, "deadlock：自旋一阵，登记之后直接睡") {
  spin_then_park(false);
}

/* ---- 超时和虚假唤醒 ---- */

static int open_epoll(int* fd) {
  int epoll_fd = epoll_create1(0);
  *fd = eventfd(0, EFD_NONBLOCK);
  epoll_ctl(epoll_fd, EPOLL_CTL_ADD, *fd, &(struct epoll_event){EPOLLIN, {0}});
  return epoll_fd;
}

SCENARIO(timeout, 0, "ok：超时的时候，时间确实过去了") {
  struct epoll_event event;
  long start = microseconds();
  int ready = epoll_wait(open_epoll(&data), &event, 1, 50);
  explore_check(ready == 0 && microseconds() - start >= 50000, "等够了", NULL);
}

static void write_eventfd(void* fd) {
  explore_check(write(*(int*)fd, &(uint64_t){1}, 8) == 8, "写成功", NULL);
}

SCENARIO(timeout_first, 0, "assert：超时可能赶在别的线程前面") {
  struct epoll_event event;
  int epoll_fd = open_epoll(&data);
  spawn(write_eventfd, &data);
  explore_check(epoll_wait(epoll_fd, &event, 1, 50) == 1, "等到了", NULL);
}

SCENARIO(timed_waits, 0, "ok：信号量和条件变量也会超时") {
  const struct timespec deadline = {microseconds() / 1000000 + 1, 0};
  sem_init(&sem, 0, 0);
  explore_check(sem_trywait(&sem) != 0 && errno == EAGAIN, "没有", NULL);
  explore_check(sem_timedwait(&sem, &deadline) != 0, "超时", NULL);
  pthread_mutex_lock(&mutex);
  explore_check(pthread_cond_timedwait(&cond, &mutex, &deadline) == ETIMEDOUT,
                "超时", NULL);
}

static void set_and_signal(void* unused) {
  (void)unused;
  pthread_mutex_lock(&mutex);
  data = 1;
  pthread_cond_signal(&cond);
  pthread_mutex_unlock(&mutex);
}

SCENARIO(misfire, 0, "assert：条件变量可能虚假唤醒") {
  pthread_mutex_lock(&mutex);
  spawn(set_and_signal, NULL);
  pthread_cond_wait(&cond, &mutex);
  explore_check(data == 1, "醒来时条件成立", NULL);
}

/* ---- 用错了，或者模拟不了 ---- */

SCENARIO(use_after_free, 0, "freed：读已经释放的内存") {
  int* volatile block = calloc(1, sizeof(int));
  free(block);
  data = *block; /* NOLINT(clang-analyzer-unix.Malloc) */
}

SCENARIO(stray_unlock, 0, "misuse：放开没拿着的锁") {
  pthread_mutex_unlock(&mutex);
}

SCENARIO(raw_semaphore, 0, "misuse：信号量没有初始化") {
  sem_post(&sem);
}

static void lock_and_leave(void* unused) {
  (void)unused;
  pthread_mutex_lock(&mutex);
}

SCENARIO(abandoned, 0, "abandoned：线程结束时还拿着锁") {
  join(spawn(lock_and_leave, NULL));
}

SCENARIO(inserted_twice, 0, "assert：同一个节点插入两次") {
  static QUEUE wq, node;
  QUEUE_INIT(&wq);
  QUEUE_INSERT_TAIL(&wq, &node);
  QUEUE_INSERT_TAIL(&wq, &node);
  queue_pop(&wq);
  explore_check(QUEUE_EMPTY(&wq), "取走之后队列是空的", NULL);
}

SCENARIO(print_forever, 0, "spin：只打印的死循环") {
  for (;;)
    printf("here\n");
}

static void chatter(void* unused) {
  struct timeval when;
  assert(unused == NULL && gettid() == syscall(SYS_gettid));
  setvbuf(stdout, NULL, _IONBF, 0);
  gettimeofday(&when, NULL);
  printf("%d %lu %ld\n", getpid(), pthread_self(), time(NULL) + clock());
  fprintf(stderr, "%ld\n", microseconds());
  puts("puts");
  fputs("fputs", stderr);
  putchar('.');
  perror("perror");
  fflush(stdout);
  usleep(10);
  sleep(1);
}

SCENARIO(debugging, 0, "ok：调试时随手加的调用都能用") {
  run_twice(chatter);
}

SCENARIO(whole_struct, 0, "ok：整个结构体的清零和赋值") {
  static struct { long words[40]; } from, to;
  from.words[39] = 1;
  to = from;
  from = (__typeof__(from)){{0}};
  explore_check(to.words[39] == 1 && from.words[39] == 0, "值都对", NULL);
}

SCENARIO(unknown_call, 0, "unknown：没有替身的函数") {
  data = getppid();
}

static struct { atomic_int busy; } handle;

static void use_handle(void* unused) {
  (void)unused;
  handle.busy = 1;
  count++;
  handle.busy = 0;
}

SCENARIO(busy_flag, 0, "freed：busy 只是个标志，两个线程同时在用就不够了") {
  spawn(use_handle, NULL);
  spawn(use_handle, NULL);
  while (count < 2 || handle.busy)
    continue;
  explore_free(&handle, sizeof(handle));
}
