/* 这台机器的底线：两个线程轮流叫醒对方，一个来回要多少纳秒。不涉及任何线程池。
 *
 * 打印两个数：睡在 futex 上（信号量就是它）的，和睡在 eventfd 上的。 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <time.h>

enum { TRIPS = 2000 };

/* 叫醒某一方，和作为某一方睡下。side 是 0 或 1。 */
struct channel {
  int (*wake)(int side);
  int (*sleep)(int side);
};

static sem_t semaphores[2];
static int descriptors[2];

static void check(int err) {
  if (err != 0) {
    perror("floors");
    exit(1);
  }
}

static int wake_futex(int side) {
  return sem_post(&semaphores[side]);
}

static int sleep_futex(int side) {
  return sem_wait(&semaphores[side]);
}

static int wake_eventfd(int side) {
  return eventfd_write(descriptors[side], 1);
}

static int sleep_eventfd(int side) {
  eventfd_t value;
  return eventfd_read(descriptors[side], &value);
}

static void* answer(void* arg) {
  const struct channel* channel = arg;
  for (int i = 0; i < TRIPS; i++) {
    check(channel->sleep(1));
    check(channel->wake(0));
  }
  return NULL;
}

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long round_trip(struct channel channel) {
  pthread_t partner;

  check(pthread_create(&partner, NULL, answer, &channel));
  long long start = now();
  for (int i = 0; i < TRIPS; i++) {
    check(channel.wake(1));
    check(channel.sleep(0));
  }
  long long elapsed = now() - start;
  check(pthread_join(partner, NULL));
  return elapsed / TRIPS;
}

int main(void) {
  for (int side = 0; side < 2; side++) {
    check(sem_init(&semaphores[side], 0, 0));
    descriptors[side] = eventfd(0, 0);
  }
  printf("%lld ", round_trip((struct channel){wake_futex, sleep_futex}));
  printf("%lld\n", round_trip((struct channel){wake_eventfd, sleep_eventfd}));
  return 0;
}
