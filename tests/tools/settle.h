/* 等到别的线程都在内核里睡下。这时还没发生的事，没有人推一把就不会发生。 */
#pragma once

#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* 一个线程让出过几次 CPU；它没有睡着就是 -1。 */
static inline long naps_of(const char* status_path) {
  char text[4096] = "";
  FILE* file = fopen(status_path, "r");
  if (file != NULL) {
    text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
    fclose(file);
  }
  const char* naps = strstr(text, "\nvoluntary_ctxt_switches:");
  if (naps == NULL || strstr(text, "\nState:\tS") == NULL)
    return -1;
  return strtol(strchr(naps, ':') + 1, NULL, 10);
}

/* 别的线程一共睡过几次；有谁醒着就是 -1。 */
static inline long naps_of_others(void) {
  char mine[64];
  glob_t threads;
  long total = 0;

  snprintf(mine, sizeof(mine), "/proc/self/task/%d/status", gettid());
  if (glob("/proc/self/task/*/status", 0, NULL, &threads) != 0)
    abort();
  for (size_t i = 0; i < threads.gl_pathc && total >= 0; i++) {
    const char* path = threads.gl_pathv[i];
    long naps = strcmp(path, mine) == 0 ? 0 : naps_of(path);
    total = naps < 0 ? -1 : total + naps + 1;
  }
  globfree(&threads);
  return total;
}

/* 看后面的线程时，前面的可能又被叫醒了，所以要连续三遍都一样。 */
static inline void settle(void) {
  long last = -1;
  for (int same = 0; same < 2;) {
    long now = naps_of_others();
    if (now < 0)
      sched_yield();
    same = now >= 0 && now == last ? same + 1 : 0;
    last = now;
  }
}
