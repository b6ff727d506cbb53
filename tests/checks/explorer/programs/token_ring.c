/* 令牌环：先把令牌传了出去，再做该拿着令牌做的事。 */
#include "team.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turns[MAX_TEAM];
static int token, finished;

static void pass_token(int to) {
  pthread_mutex_lock(&lock);
  token = to;
  pthread_cond_signal(&turns[to]);
  pthread_mutex_unlock(&lock);
}

static void* station(void* number) {
  int me = *(int*)number;
  pthread_mutex_lock(&lock);
  while (token < me)
    pthread_cond_wait(&turns[me], &lock);
  pthread_mutex_unlock(&lock);

  if (is_broken)
    pass_token(me + 1);
  pthread_mutex_lock(&lock);
  assert(finished == me);
  finished++;
  pthread_mutex_unlock(&lock);
  if (!is_broken)
    pass_token(me + 1);
  return NULL;
}

int main(int argc, char** argv) {
  read_arguments(argc, argv);
  for (int i = 0; i <= team_size; i++)
    pthread_cond_init(&turns[i], NULL);
  start(0, team_size, station);
  join_all();
}
