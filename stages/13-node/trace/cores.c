/**
 * @file
 * @brief 进程能用几个核。容器的配额常常不是整数，所以按千分之一个核来数。
 */
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <trace/tracer.h>

/** 每 period 微秒里可以用 quota 微秒，合多少核。不限时，两者总有一个读出来是 0。 */
static uint64_t share(uint64_t quota, uint64_t period) {
  return quota == 0 || period == 0 ? UINT32_MAX : quota * 1000 / period;
}

/** cgroup v2 里，本进程的组和它的各级上层里最紧的配额。 */
static uint64_t quota_v2(void) {
  char groups[1024], path[PATH_MAX], line[64];
  uint64_t least = UINT32_MAX;
  trace_read("/proc/self/cgroup", groups, sizeof(groups));
  if (strncmp(groups, "0::", 3) != 0)
    return least;

  const char* group = groups + 3;
  for (int i = (int)strcspn(group, "\n"); i >= 0; i--) {
    if (group[i] != '/' && group[i] != '\n')
      continue;
    snprintf(path, sizeof(path), "/sys/fs/cgroup%.*s/cpu.max", i, group);
    const char* text = trace_read(path, line, sizeof(line));
    uint64_t quota = trace_number(&text);
    uint64_t period = trace_number(&text);
    least = MIN(least, share(quota, period));
  }
  return least;
}

/** 一个文件开头的整数。 */
static uint64_t number_in(const char* path) {
  char line[64];
  const char* text = trace_read(path, line, sizeof(line));
  return trace_number(&text);
}

/** cgroup v1 里，容器的配额。 */
static uint64_t quota_v1(void) {
  return share(number_in("/sys/fs/cgroup/cpu/cpu.cfs_quota_us"),
               number_in("/sys/fs/cgroup/cpu/cpu.cfs_period_us"));
}

/** 允许在几个核上运行，和配额，取较小的。任何线程都可以调用。 */
uint32_t trace_millicores(void) {
  cpu_set_t allowed;
  uint64_t cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : sysconf(_SC_NPROCESSORS_ONLN);
  uint64_t v1 = quota_v1(), v2 = quota_v2();
  return (uint32_t)MIN(cores * 1000, MIN(v1, v2));
}
