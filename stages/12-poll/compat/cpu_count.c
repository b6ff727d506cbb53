/**
 * @file
 * @brief 这个进程能同时用几个核：既要看允许在哪些核上运行，也要看 cgroup v2 的配额。
 */
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cpu_count.h>
#include <uv.h>

/** 读文件的第一行，去掉换行。读不了就得到空串。 */
static void read_first_line(const char* path, char* line, int size) {
  FILE* file = fopen(path, "re");

  if (file == NULL || fgets(line, size, file) == NULL)
    line[0] = '\0';
  line[strcspn(line, "\n")] = '\0';
  if (file != NULL)
    fclose(file);
}

/** 一个 cpu.max 文件允许用几个核。它的内容是“配额 周期”，不限时配额写作 max。 */
static unsigned cores_in(const char* path) {
  char line[64], *rest;

  read_first_line(path, line, sizeof(line));
  unsigned long long quota = strtoull(line, &rest, 10);
  unsigned long long period = strtoull(rest, NULL, 10);
  return period == 0 ? UINT_MAX : MIN(MAX(quota / period, 1), UINT_MAX);
}

/** group 和它的各级上层里最紧的配额，按核数算；不限是 UINT_MAX。group 以斜杠开头。 */
unsigned uv__cpu_quota(const char* mount, const char* group) {
  unsigned least = UINT_MAX;

  for (int i = (int)strlen(group); i >= 0; i--) {
    char path[PATH_MAX];
    if (group[i] != '/' && group[i] != '\0')
      continue;
    snprintf(path, sizeof(path), "%s%.*s/cpu.max", mount, i, group);
    unsigned cores = cores_in(path);
    least = MIN(least, cores);
  }
  return least;
}

/** 适合同时做计算的线程数，至少是 1。任何线程都可以调用。 */
unsigned int uv_available_parallelism(void) {
  char line[1024];
  cpu_set_t allowed;
  long online = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                    ? CPU_COUNT(&allowed)
                    : sysconf(_SC_NPROCESSORS_ONLN);
  unsigned cores = MAX(online, 1);

  read_first_line("/proc/self/cgroup", line, sizeof(line));
  if (strncmp(line, "0::/", 4) != 0)
    return cores;
  unsigned quota = uv__cpu_quota("/sys/fs/cgroup", line + 3);
  return MIN(cores, quota);
}
