/* 环形缓冲：生产者和消费者共用一个条件变量，却只唤醒一个。 */
#include "team.h"

#define CAPACITY 1

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int slots[CAPACITY], head, count, sum;

static void announce(void) {
  if (is_broken)
    pthread_cond_signal(&changed);
  else
    pthread_cond_broadcast(&changed);
}

static void* producer(void* unused) {
  for (int item = 1; item < team_size; item++) {
    pthread_mutex_lock(&lock);
    while (count == CAPACITY)
      pthread_cond_wait(&changed, &lock);
    slots[(head + count++) % CAPACITY] = item;
    announce();
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

static void* consumer(void* unused) {
  pthread_mutex_lock(&lock);
  while (count == 0)
    pthread_cond_wait(&changed, &lock);
  sum += slots[head++ % CAPACITY];
  count--;
  announce();
  pthread_mutex_unlock(&lock);
  return unused;
}

int main(int argc, char** argv) {
  read_arguments(argc, argv);
  start(0, 1, producer);
  start(1, team_size, consumer);
  join_all();
  assert(sum == team_size * (team_size - 1) / 2);
}
