/* 只剩一张票，两个窗口同时在卖。每次碰 tickets 都加了锁。 */

#include <assert.h>
#include <pthread.h>
#include <stdio.h>

static int tickets = 1;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* 保护 tickets */

static void* sell(void* arg) {
  pthread_mutex_lock(&mutex);
  int left = tickets;
  pthread_mutex_unlock(&mutex);

  if (left > 0) {
    pthread_mutex_lock(&mutex);
    tickets--;
    pthread_mutex_unlock(&mutex);
  }
  return arg;
}

int main(void) {
  pthread_t first, second;

  pthread_create(&first, NULL, sell, NULL);
  pthread_create(&second, NULL, sell, NULL);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
  printf("还剩 %d 张票\n", tickets);
  assert(tickets == 0);
  return 0;
}
