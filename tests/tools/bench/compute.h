/* 计算型的任务。运算量是固定的，不能看表：被抢占的时间会算成干了活。 */
#pragma once

#include <stdint.h>

/* small 每个任务两三微秒，和一次命中缓存的 stat 相当；cpu 是十几微秒。 */
enum { SMALL_STEPS = 1600, CPU_STEPS = 7000 };

static inline void compute(int steps) {
  static __thread volatile uint64_t result = 1;
  uint64_t x = result;
  for (int i = 0; i < steps; i++)
    x = (x ^ x >> 7) * 0x9e3779b97f4a7c15;
  result = x;
}
