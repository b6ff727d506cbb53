/**
 * @file
 * @brief 线程和时间的替身。
 */
#include <pthread.h>
#include <sys/prctl.h>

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
  clock_join(&self->clock, &other->clock);
  trace("join", other, 0);
  if (result != NULL)
    *result = other->argument;
  return 0;
}

/** 当前线程的编号。 */
pthread_t model_pthread_self(void) {
  return (pthread_t)self->id;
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

/** 睡一段时间。 */
int model_nanosleep(const struct timespec* duration, struct timespec* left) {
  static const long never = 0;
  ENTER();
  (void)left;
  model_step((struct step){"nap", self, &never,
                           .deadline = now + nanoseconds(duration)});
  trace("nap", NULL, 0);
  return 0;
}
