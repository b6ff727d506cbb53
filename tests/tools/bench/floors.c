/* 这台机器的底线：两个线程轮流叫醒对方，一个来回算一个任务。不涉及线程池。 */
#include <semaphore.h>
#include <sys/eventfd.h>

#include <driver.h>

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
