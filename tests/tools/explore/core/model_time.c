/**
 * @file
 * @brief 时间的替身。每读一次时钟走一微秒，所以限时的自旋总会结束。
 */
#include <sys/resource.h>
#include <sys/time.h>

#include <model.h>

/** 读时钟。 */
int model_clock_gettime(clockid_t clock, struct timespec* time) {
  (void)clock;
  now += 1000;
  remember(now);
  idle_note_progress();
  *time =
      (struct timespec){(time_t)(now / 1000000000), (long)(now % 1000000000)};
  return 0;
}

/** 读时钟，C11 的写法。 */
int model_timespec_get(struct timespec* time, int base) {
  model_clock_gettime(CLOCK_REALTIME, time);
  return base;
}

/** 读时钟，精确到微秒。 */
int model_gettimeofday(struct timeval* time, void* zone) {
  struct timespec exact;
  (void)zone;
  model_clock_gettime(CLOCK_REALTIME, &exact);
  *time = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

/** 读时钟，精确到秒。盯着它转圈的线程，不必真的转上一百万圈。 */
time_t model_time(time_t* copy) {
  struct timespec exact;
  now += 1000000;
  model_clock_gettime(CLOCK_REALTIME, &exact);
  if (copy != NULL)
    *copy = exact.tv_sec;
  return exact.tv_sec;
}

/** 用掉的 CPU 时间，单位是微秒。 */
clock_t model_clock(void) {
  struct timespec exact;
  model_clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &exact);
  return (clock_t)(nanoseconds(&exact) / 1000);
}

/** 用掉的资源：只是打印给人看的数，都算 0。 */
int model_getrusage(int who, struct rusage* usage) {
  (void)who;
  *usage = (struct rusage){.ru_maxrss = 0};
  return 0;
}

/** 睡这么多纳秒。 */
static int nap(uint64_t duration) {
  static const long never = 0;
  model_quiet_step(
      (struct step){"nap", self, &never, .deadline = now + duration});
  trace("nap", NULL, 0);
  return 0;
}

/** 睡一段时间，或者睡到某个时刻。 */
int model_clock_nanosleep(clockid_t clock, int flags,
                          const struct timespec* time) {
  ENTER();
  (void)clock;
  return nap(flags & TIMER_ABSTIME ? deadline_at(time) - now
                                   : nanoseconds(time));
}

MODEL(int, nanosleep, (const struct timespec* time), nap(nanoseconds(time)))
MODEL(int, usleep, (unsigned microseconds), nap(microseconds* UINT64_C(1000)))
MODEL(int, sleep, (unsigned seconds), nap(seconds* UINT64_C(1000000000)))
ALIAS(thrd_sleep, nanosleep);
