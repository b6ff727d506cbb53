#include <sched.h>

#include <inspect.h>
#include <pool.h>

static int idle_threads(void) {
  uv_mutex_lock(&uv__pool.mutex);
  int count = (int)uv__pool.idle_threads;
  uv_mutex_unlock(&uv__pool.mutex);
  return count;
}

void await_idle(int count) {
  while (idle_threads() != count)
    sched_yield();
}
