/* 两个账户各有一把锁。Alice 和 Bob 同时给对方转账。 */

#include <pthread.h>
#include <stdio.h>

static int alice = 100, bob = 100;
static pthread_mutex_t alice_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t bob_lock = PTHREAD_MUTEX_INITIALIZER;

static void* alice_pays(void* arg) {
  pthread_mutex_lock(&alice_lock);
  pthread_mutex_lock(&bob_lock);
  alice -= 10;
  bob += 10;
  pthread_mutex_unlock(&bob_lock);
  pthread_mutex_unlock(&alice_lock);
  return arg;
}

static void* bob_pays(void* arg) {
  pthread_mutex_lock(&alice_lock);
  pthread_mutex_lock(&bob_lock);
  bob -= 30;
  alice += 30;
  pthread_mutex_unlock(&alice_lock);
  pthread_mutex_unlock(&bob_lock);
  return arg;
}

int main(void) {
  pthread_t first, second;

  pthread_create(&first, NULL, alice_pays, NULL);
  pthread_create(&second, NULL, bob_pays, NULL);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
  printf("Alice 有 %d 元，Bob 有 %d 元\n", alice, bob);
  return 0;
}
