#include <sched.h>

#include <closer.h>
#include <pool.h>
#include <runner.h>

static uv_thread_t closer;

static void close_pool(void* unused) {
  (void)unused;
  uv__threadpool_cleanup();
}

static bool is_closing(void) {
  uv_mutex_lock(&uv__pool.mutex);
  bool closing = uv__pool_is_closing();
  uv_mutex_unlock(&uv__pool.mutex);
  return closing;
}

void begin_cleanup(void) {
  assert_ok(uv_thread_create(&closer, close_pool, NULL));
  while (!is_closing())
    sched_yield();
}

void await_cleanup(void) {
  assert_ok(uv_thread_join(&closer));
}
