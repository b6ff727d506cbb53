/* 应用题的各个小程序共用的东西。它们先交给探索器，再真的运行；真的运行见 runtime/problem.h。 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

void explore_settle(void);
void explore_check(bool holds, const char* promise, const void* object);

/* 等到别的线程都结束了，或者睡下了。 */
#define wait_until_quiet() explore_settle()

#define check(holds, promise) explore_check(holds, promise, NULL)

static inline pthread_t spawn(void* (*entry)(void*), void* argument) {
  pthread_t thread;
  pthread_create(&thread, NULL, entry, argument);
  return thread;
}

static inline void join(pthread_t thread) {
  pthread_join(thread, NULL);
}
