/* 账户 A 和 B 各有一把锁。两个线程同时转账，方向相反。 */

#include <pthread.h>
#include <stdio.h>

static int account_a = 100, account_b = 100;
static pthread_mutex_t lock_a = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock_b = PTHREAD_MUTEX_INITIALIZER;

static void* a_pays(void* arg) {
  pthread_mutex_lock(&lock_a);
  pthread_mutex_lock(&lock_b);
  account_a -= 10;
  account_b += 10;
  pthread_mutex_unlock(&lock_b);
  pthread_mutex_unlock(&lock_a);
  return arg;
}

static void* b_pays(void* arg) {
  pthread_mutex_lock(&lock_a);
  pthread_mutex_lock(&lock_b);
  account_b -= 30;
  account_a += 30;
  pthread_mutex_unlock(&lock_a);
  pthread_mutex_unlock(&lock_b);
  return arg;
}

int main(void) {
  pthread_t first, second;

  pthread_create(&first, NULL, a_pays, NULL);
  pthread_create(&second, NULL, b_pays, NULL);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
  printf("A 有 %d 元，B 有 %d 元\n", account_a, account_b);
  return 0;
}
