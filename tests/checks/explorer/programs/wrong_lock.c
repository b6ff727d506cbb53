/* 拿错了锁：有一个线程用另一把锁保护同一个计数器。 */
#include "team.h"

static pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t wrong = PTHREAD_MUTEX_INITIALIZER;
static int counter;

static void* add(void* number) {
  pthread_mutex_t* lock = is_broken && *(int*)number == 1 ? &wrong : &right;
  pthread_mutex_lock(lock);
  counter++;
  pthread_mutex_unlock(lock);
  return NULL;
}

int main(int argc, char** argv) {
  read_arguments(argc, argv);
  start(0, team_size, add);
  join_all();
  assert(counter == team_size);
}
