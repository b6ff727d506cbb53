/* 分两步的更新：两个字段各有各的锁，唯一的读者可能撞见改了一半的样子。 */
#include "team.h"

static pthread_mutex_t flag_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t text_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_ready;
static const char* text;

static void set_flag(void) {
  pthread_mutex_lock(&flag_lock);
  is_ready = true;
  pthread_mutex_unlock(&flag_lock);
}

static void* writer(void* unused) {
  if (is_broken)
    set_flag();
  pthread_mutex_lock(&text_lock);
  text = "hello";
  pthread_mutex_unlock(&text_lock);
  set_flag();
  return unused;
}

static void* reader(void* unused) {
  pthread_mutex_lock(&flag_lock);
  bool may_read = is_ready;
  pthread_mutex_unlock(&flag_lock);
  pthread_mutex_lock(&text_lock);
  assert(!may_read || text != NULL);
  pthread_mutex_unlock(&text_lock);
  return unused;
}

int main(int argc, char** argv) {
  read_arguments(argc, argv);
  start(0, team_size - 1, writer);
  start(team_size - 1, team_size, reader);
  join_all();
}
