/* 七个经典的程序共用的小工具。它们的参数都是“线程数 [broken]”，加上 broken 就是错的写法。 */
#pragma once

#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#define MAX_TEAM 200

static int team_size;
static bool is_broken;
static pthread_t members[MAX_TEAM];
static int numbers[MAX_TEAM];

static inline void read_arguments(int argc, char** argv) {
  team_size = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2;
  is_broken = argc > 2;
  for (int i = 0; i < team_size; i++)
    numbers[i] = i;
}

/* 启动编号从 first 到 end - 1 的线程。参数指着它的编号。 */
static inline void start(int first, int end, void* (*entry)(void*)) {
  for (int i = first; i < end; i++)
    pthread_create(&members[i], NULL, entry, &numbers[i]);
}

static inline void join_all(void) {
  for (int i = 0; i < team_size; i++)
    pthread_join(members[i], NULL);
}
