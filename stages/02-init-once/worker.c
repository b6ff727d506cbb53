/**
 * @file
 * @brief 只会睡觉的工作线程。
 */
#include <pool.h>

/**
 * 睡在条件变量上，不占用 CPU。
 * @context 工作线程，进入时不持锁。
 */
void uv__worker(void) {
  uv_mutex_lock(&uv__pool.mutex);
  for (;;)
    uv_cond_wait(&uv__pool.cond, &uv__pool.mutex);
}
