/**
 * @file
 * @brief 条件变量、信号量、屏障和 pthread_once 的替身。
 */
#include <errno.h>
#include <semaphore.h>

#include <model.h>

/* ---- 条件变量 ---- */

/** 放开锁并睡下，醒来后重新拿到锁。 */
static int sleep_on(const void* cond, const void* mutex, uint64_t deadline) {
  model_step(STEP("sleep", cond));
  object_use("use", cond, 0);
  long count = lock_drop_for_wait(mutex, cond);

  self->signalled = false;
  bool signalled = model_step((struct step){"wake", cond, &self->signalled,
                                            &shadow_of(mutex)->value, deadline,
                                            .may_misfire = true});
  self->signalled = true;
  lock_retake(signalled  ? "wake"
              : deadline ? "expire"
                         : "misfire",
              mutex, cond, count);
  return signalled || deadline == 0 ? 0 : ETIMEDOUT;
}

/** 找出睡在 object 上的线程，返回个数。 */
static int find_sleepers(const void* object, struct thread** sleepers) {
  int count = 0;
  for (struct thread* t = threads; t < threads + thread_count; t++)
    if (t->next.object == object && t->next.until == &t->signalled &&
        !t->signalled)
      sleepers[count++] = t;
  return count;
}

/** 唤醒一个线程。 */
static void rouse(struct thread* sleeper) {
  sleeper->signalled = true;
  remember((uint64_t)sleeper->id);
  trace("rouse", NULL, sleeper->id);
}

/** 唤醒睡在 cond 上的一个或全部线程。 */
static int wake(const void* cond, bool everyone) {
  static struct thread* sleepers[MAX_THREADS];

  model_step(STEP("signal", cond));
  int count = find_sleepers(cond, sleepers);
  if (count > 1 && !everyone) {
    sleepers[0] = scheduler_pick(sleepers, count);
    count = 1;
  }
  object_use("signal", cond, count);
  for (int i = 0; i < count; i++)
    rouse(sleepers[i]);
  return 0;
}

/* 所有的时钟走得一样，所以属性无关紧要。 */
MODEL(int, pthread_cond_init, (void* cond), object_initialize(cond, 0))
MODEL(int, pthread_cond_destroy, (void* cond), object_destroy(cond))
MODEL(int, pthread_cond_wait, (void* cond, void* mutex),
      sleep_on(cond, mutex, 0))
MODEL(int, pthread_cond_timedwait,
      (void* cond, void* mutex, const struct timespec* deadline),
      sleep_on(cond, mutex, deadline_at(deadline)))
MODEL(int, pthread_cond_signal, (void* cond), wake(cond, false))
MODEL(int, pthread_cond_broadcast, (void* cond), wake(cond, true))

MODEL(int, cnd_timedwait,
      (void* cond, void* mutex, const struct timespec* deadline),
      thrd_result(sleep_on(cond, mutex, deadline_at(deadline))))
ALIAS(cnd_init, pthread_cond_init);
ALIAS(cnd_destroy, pthread_cond_destroy);
ALIAS(cnd_wait, pthread_cond_wait);
ALIAS(cnd_signal, pthread_cond_signal);
ALIAS(cnd_broadcast, pthread_cond_broadcast);

/* ---- 信号量：影子的 value 是它的计数 ---- */

/** 初始化信号量。 */
int model_sem_init(sem_t* sem, int is_shared, unsigned value) {
  ENTER();
  (void)is_shared;
  return object_initialize(sem, value);
}

/** 锁可以靠清零来初始化，信号量和屏障不行。初始化过的对象总有一点经历。 */
static struct cell* initialized(const void* object) {
  struct cell* cell = shadow_of(object);
  if (cell->history == 0)
    fail("misuse", object, 0, "用了还没有初始化的 %s");
  return cell;
}

/** 把信号量加一。 */
int model_sem_post(sem_t* sem) {
  ENTER();
  struct cell* cell = initialized(sem);
  model_step(STEP("sem_post", sem));
  shadow_release(object_use("sem_post", sem, ++cell->value));
  return 0;
}

/** 把信号量减一。它是 0，就以 error 失败。 */
static int decrement(sem_t* sem, int error) {
  long* count = &shadow_of(sem)->value;
  if (*count == 0) {
    object_use("timeout", sem, 0);
    errno = error;
    return -1;
  }
  shadow_acquire(object_use("sem_wait", sem, --*count));
  return 0;
}

/** 等信号量，最多等到 deadline。 */
static int await_semaphore(sem_t* sem, uint64_t deadline) {
  model_step((struct step){"sem_wait", sem, &initialized(sem)->value,
                           .deadline = deadline});
  return decrement(sem, ETIMEDOUT);
}

/** 不等，只试一下信号量。 */
int model_sem_trywait(sem_t* sem) {
  ENTER();
  struct cell* cell = initialized(sem);
  if (cell->value == 0)
    model_look("sem_wait", sem);
  if (cell->value > 0)
    model_step(STEP("sem_wait", sem));
  return decrement(sem, EAGAIN);
}

/** 看一眼信号量的计数。 */
int model_sem_getvalue(sem_t* sem, int* value) {
  ENTER();
  struct cell* cell = initialized(sem);
  model_access(value, sizeof(*value), WRITE);
  model_look("load", sem);
  shadow_acquire(object_use("sem_look", sem, cell->value));
  *value = (int)cell->value;
  return 0;
}

MODEL(int, sem_wait, (sem_t * sem), await_semaphore(sem, 0))
MODEL(int, sem_timedwait, (sem_t * sem, const struct timespec* deadline),
      await_semaphore(sem, deadline_at(deadline)))
ALIAS(sem_destroy, pthread_cond_destroy);

/* ---- 屏障：影子的 value 是要等几个线程，count 是到了几个 ---- */

/** 初始化屏障。 */
int model_pthread_barrier_init(void* barrier, const void* attributes,
                               unsigned count) {
  ENTER();
  (void)attributes;
  return count == 0 ? EINVAL : object_initialize(barrier, count);
}

/** 等别的线程都到齐。最后到的那个给大家放行，并把大家的时钟合在一起。 */
int model_pthread_barrier_wait(void* barrier) {
  static struct thread* sleepers[MAX_THREADS];
  ENTER();
  struct cell* cell = initialized(barrier);
  model_step(STEP("arrive", barrier));
  shadow_release(object_use("arrive", barrier, ++cell->count));
  if (cell->count < cell->value) {
    self->signalled = false;
    scheduler_await(
        (struct step){"barrier", barrier, .until = &self->signalled});
    return 0;
  }

  cell->count = 0;
  shadow_acquire(cell);
  trace("open", barrier, 0);
  for (int i = find_sleepers(barrier, sleepers) - 1; i >= 0; i--) {
    sleepers[i]->signalled = true;
    sleepers[i]->history = mix(sleepers[i]->history, cell->history);
    clock_join(&sleepers[i]->clock, &cell->released);
  }
  return PTHREAD_BARRIER_SERIAL_THREAD;
}
ALIAS(pthread_barrier_destroy, pthread_cond_destroy);

/** 只执行一次 callback。value 表示有人正在执行，once 本身表示已经执行完。 */
int model_pthread_once(pthread_once_t* once, void (*callback)(void)) {
  ENTER();
  struct cell* cell = shadow_of(once);
  if (*once == PTHREAD_ONCE_INIT)
    model_step((struct step){"once", once, .unless = &cell->value});
  if (*once == PTHREAD_ONCE_INIT) {
    cell->value = self->id + 1;
    trace("once", once, 0);
    model_call(callback);
    model_step(STEP("once_done", once));
    trace("once_done", once, 0);
    *once = !PTHREAD_ONCE_INIT;
    cell->value = 0;
    shadow_release(cell);
  }
  shadow_acquire(cell);
  return 0;
}
ALIAS(call_once, pthread_once);
