/* 两个线程给同一个计数器加一，各加 times 次。 */

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static long times = 1;
static long count;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* 保护 count */

static void* add(void* arg) {
  for (long i = 0; i < times; i++) {
    pthread_mutex_lock(&mutex);
    count++;
    pthread_mutex_unlock(&mutex);
  }
  return arg;
}

int main(int argc, char** argv) {
  pthread_t first, second;

  if (argc > 1)
    times = strtol(argv[1], NULL, 10);
  pthread_create(&first, NULL, add, NULL);
  pthread_create(&second, NULL, add, NULL);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
  fprintf(stderr, "count 是 %ld\n", count);
  assert(count == 2 * times);
  return 0;
}
