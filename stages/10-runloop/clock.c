/**
 * @file
 * @brief 单调时钟，以及循环记下的“现在”。
 */
#include <time.h>

#include <uv.h>

/**
 * 单调时钟的读数，单位是纳秒。它不会倒退，也不随系统日期的修改而跳变。
 * @context 任何线程，不必持锁。
 */
uint64_t uv_hrtime(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/**
 * 让循环对一次表。
 * @context 循环线程，不持锁。
 */
void uv_update_time(uv_loop_t* loop) {
  loop->time = uv_hrtime() / 1000000;
}

/**
 * 循环上一次对表时的读数，单位是毫秒。回调执行期间它不会自己往前走。
 * @context 循环线程，不持锁。
 */
uint64_t uv_now(const uv_loop_t* loop) {
  return loop->time;
}
