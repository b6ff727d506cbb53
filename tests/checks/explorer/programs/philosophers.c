/* 哲学家就餐：每个人都先拿左手边的叉子。 */
#include "team.h"

static pthread_mutex_t forks[MAX_TEAM];

static void* philosopher(void* number) {
  int left = *(int*)number, right = (left + 1) % team_size;
  bool is_left_first = is_broken || left < right;
  pthread_mutex_lock(&forks[is_left_first ? left : right]);
  pthread_mutex_lock(&forks[is_left_first ? right : left]);
  pthread_mutex_unlock(&forks[left]);
  pthread_mutex_unlock(&forks[right]);
  return NULL;
}

int main(int argc, char** argv) {
  read_arguments(argc, argv);
  for (int i = 0; i < team_size; i++)
    pthread_mutex_init(&forks[i], NULL);
  start(0, team_size, philosopher);
  join_all();
}
