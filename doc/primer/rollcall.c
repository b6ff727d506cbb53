/* 主线程等两个帮手都准备好，才宣布开工。 */

#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>

static bool prepared[2];
static sem_t reported;

static void* helper(void* arg) {
  bool* mine = arg;

  *mine = true;
  sem_post(&reported);
  /* 报到之后，帮手还可以接着做别的事。 */
  return NULL;
}

int main(void) {
  pthread_t first, second;

  sem_init(&reported, 0, 0);
  pthread_create(&first, NULL, helper, &prepared[0]);
  pthread_create(&second, NULL, helper, &prepared[1]);
  sem_wait(&reported);
  sem_wait(&reported);
  assert(prepared[0] && prepared[1]);
  printf("都到齐了，开工\n");
  pthread_join(first, NULL);
  pthread_join(second, NULL);
  sem_destroy(&reported);
  return 0;
}
