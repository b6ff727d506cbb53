/**
 * @file
 * @brief 线程和时间的替身。
 */
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <model.h>

/** 创建线程。 */
int model_pthread_create(pthread_t* id, const void* attributes,
                         void* (*entry)(void*), void* argument) {
  ENTER();
  (void)attributes;
  model_step(STEP("create", threads));
  shadow_access(id, sizeof(*id), WRITE);
  struct thread* child = scheduler_spawn(entry, argument);
  *id = (pthread_t)child->id;
  trace("create", child, child->id);
  return 0;
}

/** 等线程结束。 */
int model_pthread_join(pthread_t id, void** result) {
  ENTER();
  if (id == 0 || id >= (pthread_t)thread_count)
    fail("misuse", NULL, 0, "要等一个不存在的线程结束");
  struct thread* other = &threads[id];
  model_step((struct step){"join", other, .until = &other->finished});
  if (other->is_joined)
    fail("misuse", NULL, 0, "第二次等同一个线程结束");
  other->is_joined = true;
  clock_join(&self->clock, &other->clock);
  trace("join", other, 0);
  if (result != NULL)
    *result = other->argument;
  return 0;
}

/** 不再等这个线程。模拟的线程没有要回收的东西。 */
int model_pthread_detach(pthread_t id) {
  (void)id;
  return 0;
}

/** 给别的线程起名，不影响任何事。 */
int model_pthread_setname_np(pthread_t id, const char* name) {
  (void)id, (void)name;
  return 0;
}

/** 当前线程的编号。 */
pthread_t model_pthread_self(void) {
  return (pthread_t)self->id;
}

/** 进程号。不用真的那个，故事才每次都一样。 */
pid_t model_getpid(void) {
  return 1000;
}

/** 线程号。主线程的就是进程号。 */
pid_t model_gettid(void) {
  return model_getpid() + self->id;
}

/** 系统调用里，只认得取线程号的老写法。 */
long model_syscall(long number, ...) {
  ENTER();
  if (number != SYS_gettid)
    fail("unknown", NULL, 0, "syscall");
  return model_gettid();
}

/** 给线程起名。起过名的线程数记在 thread_count 的影子里。 */
int model_prctl(int option, ...) {
  ENTER();
  if (option != PR_SET_NAME)
    fail("unsupported", NULL, 0, "prctl 的这种用法");
  model_step(STEP("name", &thread_count));
  trace("name", NULL, ++shadow_of(&thread_count)->value);
  return 0;
}

/** 不会有 fork，所以不必记下这些函数。 */
int model_pthread_atfork(void (*prepare)(void), void (*parent)(void),
                         void (*child)(void)) {
  (void)prepare, (void)parent, (void)child;
  return 0;
}

/** 让出 CPU。 */
int model_sched_yield(void) {
  ENTER();
  model_yield();
  return 0;
}

/** 读时钟。每读一次走一微秒，所以限时的自旋总会结束。 */
int model_clock_gettime(clockid_t clock, struct timespec* time) {
  (void)clock;
  now += 1000;
  self->history = mix(self->history, now);
  *time =
      (struct timespec){(time_t)(now / 1000000000), (long)(now % 1000000000)};
  return 0;
}

/** 读时钟，精确到微秒。 */
int model_gettimeofday(struct timeval* time, void* zone) {
  struct timespec exact;
  (void)zone;
  model_clock_gettime(CLOCK_REALTIME, &exact);
  *time = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

/** 读时钟，精确到秒。 */
time_t model_time(time_t* copy) {
  struct timespec exact;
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

/** 睡这么多纳秒。 */
static int nap(uint64_t duration) {
  static const long never = 0;
  model_step((struct step){"nap", self, &never, .deadline = now + duration});
  trace("nap", NULL, 0);
  return 0;
}

/** 睡一段时间。 */
int model_nanosleep(const struct timespec* duration, struct timespec* left) {
  ENTER();
  (void)left;
  return nap(nanoseconds(duration));
}

/** 睡几微秒。 */
int model_usleep(unsigned microseconds) {
  ENTER();
  return nap(microseconds * UINT64_C(1000));
}

/** 睡几秒。 */
int model_sleep(unsigned seconds) {
  ENTER();
  return nap(seconds * UINT64_C(1000000000));
}
