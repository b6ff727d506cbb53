/**
 * @file
 * @brief 各个替身共用的东西。
 *
 * 被测代码对 f 的调用，在链接前被改成了对 model_f 的调用。要让探索器认识一个新函数，
 * 写一个这样的替身就够了。
 */
#pragma once

#include <time.h>

#include <core.h>

/* 替身只由改过名的目标文件调用，用不着原型。 */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/** 记下被测代码是从哪里调用这个替身的。 */
#define ENTER() (self->frames[self->depth] = __builtin_return_address(0))

/** name 的替身就是 other 的替身。 */
#define ALIAS(name, other) \
  extern __typeof__(model_##other) model_##name \
      __attribute__((alias("model_" #other)))

/** 不必等任何条件的一步。 */
#define STEP(name, target) ((struct step){.op = (name), .object = (target)})

void model_reset(void);
bool model_step(struct step step);
void model_look(const char* op, const void* object);
void model_load(const void* address);
bool model_delays(const void* address, bool would_change);
void model_drain(void);
void model_yield(void);
void model_count_work(int amount);
void model_access(const void* address, size_t size, enum access how);

/** 把 timespec 换成纳秒。 */
static inline uint64_t nanoseconds(const struct timespec* time) {
  return (uint64_t)time->tv_sec * 1000000000 + (uint64_t)time->tv_nsec;
}
