#include <unistd.h>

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
    usleep(100); /* 等不到时，不要白白烧着 CPU。 */
}
