/* 预先载入，顶替 libc 的两个函数。access("/做什么/毫秒") 于是成了任何一种请求的替身。 */
#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t connection = PTHREAD_MUTEX_INITIALIZER;

static double cpu_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* 像 bcrypt：计算。 */
static void* compute(void* ms) {
  double end = cpu_ms() + *(unsigned*)ms;
  while (cpu_ms() < end)
    continue;
  return NULL;
}

/* 像 sqlite3：拿着一把大家共用的锁计算。 */
static void compute_locked(unsigned ms) {
  pthread_mutex_lock(&connection);
  compute(&ms);
  pthread_mutex_unlock(&connection);
}

/* 像 sharp：让别的线程去算，自己等着。 */
static void delegate(unsigned ms) {
  pthread_t helper;
  pthread_create(&helper, NULL, compute, &ms);
  pthread_join(helper, NULL);
}

int access(const char* name, int type) {
  unsigned ms;
  if (sscanf(name, "/io/%u", &ms) == 1)
    usleep(ms * 1000);
  else if (sscanf(name, "/cpu/%u", &ms) == 1)
    compute(&ms);
  else if (sscanf(name, "/lock/%u", &ms) == 1)
    compute_locked(ms);
  else if (sscanf(name, "/helper/%u", &ms) == 1)
    delegate(ms);
  else
    return (int)syscall(SYS_faccessat, AT_FDCWD, name, type);
  return 0;
}

/* 很慢的解析器，不碰网络。 */
int getaddrinfo(const char* name, const char* service,
                const struct addrinfo* req, struct addrinfo** pai) {
  (void)name, (void)service, (void)req, (void)pai;
  usleep(150000);
  return EAI_NONAME;
}
