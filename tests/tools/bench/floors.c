/* 这台机器的极限，不涉及线程池。 */
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include <compute.h>
#include <driver.h>

/* ---- 两个线程轮流叫醒对方，一个来回算一个任务 ---- */

enum { TRIPS = 2000 };

static bool uses_futex; /* 信号量就是睡在 futex 上的。 */
static sem_t semaphores[2];
static int descriptors[2];

static void wake(int side) {
  int err = uses_futex ? sem_post(&semaphores[side])
                       : eventfd_write(descriptors[side], 1);
  require(err == 0, "叫不醒对方");
}

static void sleep_as(int side) {
  eventfd_t value;
  int err = uses_futex ? sem_wait(&semaphores[side])
                       : eventfd_read(descriptors[side], &value);
  require(err == 0, "睡不下去");
}

static void answer(void* unused) {
  (void)unused;
  for (int i = 0; i < TRIPS; i++) {
    sleep_as(1);
    wake(0);
  }
}

static long round_trips(void) {
  uv_thread_t partner;

  require(uv_thread_create(&partner, answer, NULL) == 0, "无法创建线程");
  start_clocks();
  for (int i = 0; i < TRIPS; i++) {
    wake(1);
    sleep_as(0);
  }
  stop_clocks();
  uv_thread_join(&partner);
  return TRIPS;
}

WORKLOAD(futex) {
  uses_futex = true;
  sem_init(&semaphores[0], 0, 0);
  sem_init(&semaphores[1], 0, 0);
  return round_trips();
}

WORKLOAD(eventfd) {
  descriptors[0] = eventfd(0, 0);
  descriptors[1] = eventfd(0, 0);
  return round_trips();
}

/* ---- 每个核一个线程，只做 small 的计算，不提交也不交回 ---- */

static uint64_t deadline;
static atomic_long computed;

static void compute_until_deadline(void* unused) {
  (void)unused;
  while (uv_hrtime() < deadline) {
    for (int i = 0; i < WINDOW; i++)
      compute(SMALL_STEPS);
    computed += WINDOW;
  }
}

WORKLOAD(limit) {
  static uv_thread_t threads[1024];
  long count = MIN(uv_available_parallelism(), pool_size());

  deadline = deadline_after(200);
  start_clocks();
  for (long i = 0; i < count; i++)
    require(uv_thread_create(&threads[i], compute_until_deadline, NULL) == 0,
            "无法创建线程");
  for (long i = 0; i < count; i++)
    uv_thread_join(&threads[i]);
  stop_clocks();
  return computed;
}
