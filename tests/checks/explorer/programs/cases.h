/* 把许多小程序放在一个文件里，只编译一次。不带参数就列出它们，带上名字就运行那一个。
 * 每一个都写明探索器该得出的结论，和它该说到的话。 */
#pragma once

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct example {
  const char *name, *verdict, *words;
  void (*run)(void);
} examples[64];
static int example_count;

#define CASE(name, verdict, words) \
  static void case_##name(void); \
  __attribute__((constructor)) static void add_##name(void) { \
    examples[example_count++] = \
        (struct example){#name, #verdict, words, case_##name}; \
  } \
  static void case_##name(void)

static inline pthread_t spawn(void* (*entry)(void*), void* argument) {
  pthread_t thread;
  pthread_create(&thread, NULL, entry, argument);
  return thread;
}

static inline void run_both(void* (*one)(void*), void* (*other)(void*)) {
  pthread_t first = spawn(one, NULL), second = spawn(other, NULL);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
}

/* 一毫秒之内就到的期限。 */
static inline struct timespec soon(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  time.tv_nsec += time.tv_nsec < 999000000 ? 1000000 : 0;
  return time;
}

int main(int argc, char** argv) {
  for (struct example* e = examples; e < examples + example_count; e++) {
    if (argc == 1)
      printf("%s\t%s\t%s\n", e->name, e->verdict, e->words);
    else if (strcmp(argv[1], e->name) == 0)
      e->run();
  }
}
