/* 生产者一秒之后送来一个数，消费者不停地看它到了没有。 */

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static int letter;
static bool ready;

static void* producer(void* arg) {
  sleep(1);
  letter = 42;
  ready = true;
  return arg;
}

static void* consumer(void* arg) {
  while (!ready)
    continue;
  printf("收到了 %d\n", letter);
  return arg;
}

int main(void) {
  pthread_t first, second;

  pthread_create(&first, NULL, producer, NULL);
  pthread_create(&second, NULL, consumer, NULL);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
  return 0;
}
