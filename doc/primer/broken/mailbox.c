/* 生产者一秒之后送来一个数，消费者睡着等。 */

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static int letter;
static bool ready;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* 保护上面两个 */
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;

static void* producer(void* arg) {
  sleep(1);
  pthread_mutex_lock(&mutex);
  letter = 42;
  ready = true;
  pthread_cond_signal(&arrived);
  pthread_mutex_unlock(&mutex);
  return arg;
}

static void* consumer(void* arg) {
  pthread_mutex_lock(&mutex);
  pthread_cond_wait(&arrived, &mutex);
  printf("收到了 %d\n", letter);
  pthread_mutex_unlock(&mutex);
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
