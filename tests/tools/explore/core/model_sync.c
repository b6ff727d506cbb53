/**
 * @file
 * @brief 互斥锁、条件变量、信号量和 pthread_once 的替身。
 *
 * 它们的状态都放在影子的 value 里，对象本身的内存不用。
 */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#include <model.h>

/** 使用一个同步对象：记下这件事，并检查它没有被释放或销毁。 */
static struct cell* use(const char* op, const void* object, long value) {
  struct cell* cell = shadow_of(object);
  trace(op, object, value);
  if (cell->is_destroyed)
    fail("freed", object, 0, "");
  race_check(object, 1, ATOMIC | WRITE);
  return cell;
}

/** 初始化一个同步对象。这是普通的写，不能和别人的使用同时发生。 */
static int initialize(const void* object, long value) {
  struct cell* cell = shadow_of(object);
  model_step(STEP("init", object));
  trace("init", object, value);
  cell->is_destroyed = false;
  race_check(object, 1, WRITE);
  cell->value = value;
  return 0;
}

/** 销毁一个同步对象。 */
static int destroy(const void* object) {
  struct cell* cell = shadow_of(object);
  model_step(STEP("destroy", object));
  trace("destroy", object, 1);
  race_check(object, 1, WRITE);
  cell->is_destroyed = true;
  return 0;
}

/** 拿到一把空着的锁。value 是持有者的编号加一。 */
static void hold(const char* op, const void* mutex, long detail) {
  struct cell* cell = use(op, mutex, detail);
  cell->value = self->id + 1;
  self->locks_held++;
  shadow_acquire(cell);
}

/** 放开自己持有的锁。 */
static void drop(const char* op, const void* mutex, long detail) {
  if (shadow_of(mutex)->value != self->id + 1)
    fail("misuse", mutex, 0, "要放开 %s，可是并没有拿着它");
  struct cell* cell = use(op, mutex, detail);
  cell->value = 0;
  self->locks_held--;
  shadow_release(cell);
}

/** 初始化互斥锁。只有默认的那一种。 */
int model_pthread_mutex_init(pthread_mutex_t* mutex, const void* attributes) {
  ENTER();
  if (attributes != NULL)
    fail("unsupported", NULL, 0, "带属性的互斥锁");
  return initialize(mutex, 0);
}

/** 销毁互斥锁。 */
int model_pthread_mutex_destroy(pthread_mutex_t* mutex) {
  ENTER();
  destroy(mutex);
  return shadow_of(mutex)->value == 0 ? 0 : EBUSY;
}

/** 等锁空出来，拿到它。 */
int model_pthread_mutex_lock(pthread_mutex_t* mutex) {
  ENTER();
  model_step((struct step){"lock", mutex, .unless = &shadow_of(mutex)->value});
  hold("lock", mutex, 0);
  return 0;
}

/** 锁空着就拿到它。 */
int model_pthread_mutex_trylock(pthread_mutex_t* mutex) {
  ENTER();
  model_look("lock", mutex);
  if (shadow_of(mutex)->value != 0)
    return EBUSY;
  hold("lock", mutex, 0);
  return 0;
}

/** 放开锁。 */
int model_pthread_mutex_unlock(pthread_mutex_t* mutex) {
  ENTER();
  model_step(STEP("unlock", mutex));
  drop("unlock", mutex, 0);
  return 0;
}

/** 初始化条件变量。所有的时钟走得一样，所以属性无关紧要。 */
int model_pthread_cond_init(pthread_cond_t* cond, const void* attributes) {
  ENTER();
  (void)attributes;
  return initialize(cond, 0);
}

/** 销毁条件变量。 */
int model_pthread_cond_destroy(pthread_cond_t* cond) {
  ENTER();
  return destroy(cond);
}

/** 放开锁并睡下，醒来后重新拿到锁。 */
static int sleep_on(const void* cond, const void* mutex, uint64_t deadline) {
  model_step(STEP("sleep", cond));
  race_check(cond, 1, ATOMIC | WRITE);
  shadow_order(shadow_of(mutex));
  drop("sleep", mutex, (long)cond);

  self->signalled = false;
  bool signalled = model_step((struct step){"wake", cond, &self->signalled,
                                            &shadow_of(mutex)->value, deadline,
                                            .may_misfire = true});
  self->signalled = true;
  shadow_order(shadow_of(mutex));
  hold(signalled ? "wake" : deadline ? "expire" : "misfire", mutex, (long)cond);
  return signalled || deadline == 0 ? 0 : ETIMEDOUT;
}

/** 不限时地等条件变量。 */
int model_pthread_cond_wait(pthread_cond_t* cond, pthread_mutex_t* mutex) {
  ENTER();
  return sleep_on(cond, mutex, 0);
}

/** 限时地等条件变量。 */
int model_pthread_cond_timedwait(pthread_cond_t* cond, pthread_mutex_t* mutex,
                                 const struct timespec* deadline) {
  ENTER();
  return sleep_on(cond, mutex, nanoseconds(deadline));
}

/** 唤醒睡在 cond 上的一个或全部线程。 */
static int wake(const void* cond, bool everyone) {
  struct thread* sleepers[MAX_THREADS];
  int count = 0;
  long woken = 0;

  model_step(STEP("signal", cond));
  for (struct thread* t = threads; t < threads + thread_count; t++)
    if (t->next.object == cond && t->next.may_misfire && !t->signalled)
      sleepers[count++] = t;
  if (count > 1 && !everyone) {
    sleepers[0] = scheduler_pick(sleepers, count);
    count = 1;
  }
  for (int i = 0; i < count; i++) {
    sleepers[i]->signalled = true;
    woken |= 1L << sleepers[i]->id;
  }
  self->history = mix(self->history, (uint64_t)woken);
  use("signal", cond, woken);
  return 0;
}

/** 唤醒一个线程。 */
int model_pthread_cond_signal(pthread_cond_t* cond) {
  ENTER();
  return wake(cond, false);
}

/** 唤醒所有线程。 */
int model_pthread_cond_broadcast(pthread_cond_t* cond) {
  ENTER();
  return wake(cond, true);
}

/** 初始化信号量。 */
int model_sem_init(sem_t* sem, int is_shared, unsigned value) {
  ENTER();
  (void)is_shared;
  return initialize(sem, value);
}

/** 销毁信号量。 */
int model_sem_destroy(sem_t* sem) {
  ENTER();
  return destroy(sem);
}

/** 锁可以靠清零来初始化，信号量不行。初始化过的对象总有一点经历。 */
static void check_initialized(const sem_t* sem) {
  if (shadow_of(sem)->history == 0)
    fail("misuse", sem, 0, "用了没有初始化的信号量 %s");
}

/** 把信号量加一。 */
int model_sem_post(sem_t* sem) {
  ENTER();
  check_initialized(sem);
  model_step(STEP("sem_post", sem));
  shadow_release(use("sem_post", sem, ++shadow_of(sem)->value));
  return 0;
}

/** 把信号量减一。等到 deadline 还是 0，就以 error 失败。 */
static int decrement(sem_t* sem, uint64_t deadline, int error) {
  long* count = &shadow_of(sem)->value;
  check_initialized(sem);
  if (!model_step(
          (struct step){"sem_wait", sem, count, .deadline = deadline})) {
    use("timeout", sem, 0);
    errno = error;
    return -1;
  }
  shadow_acquire(use("sem_wait", sem, --*count));
  return 0;
}

/** 不限时地等信号量。 */
int model_sem_wait(sem_t* sem) {
  ENTER();
  return decrement(sem, 0, 0);
}

/** 限时地等信号量。 */
int model_sem_timedwait(sem_t* sem, const struct timespec* deadline) {
  ENTER();
  return decrement(sem, nanoseconds(deadline), ETIMEDOUT);
}

/** 不等，只试一下信号量。 */
int model_sem_trywait(sem_t* sem) {
  ENTER();
  return decrement(sem, now, EAGAIN);
}

/** 只执行一次 callback。value 表示有人正在执行，once 本身表示已经执行完。 */
int model_pthread_once(pthread_once_t* once, void (*callback)(void)) {
  ENTER();
  struct cell* cell = shadow_of(once);
  if (*once == PTHREAD_ONCE_INIT)
    model_step((struct step){"once", once, .unless = &cell->value});
  if (*once == PTHREAD_ONCE_INIT) {
    cell->value = self->id + 1;
    trace("once", once, 0);
    callback();
    ENTER();
    model_step(STEP("once_done", once));
    trace("once_done", once, 0);
    *once = !PTHREAD_ONCE_INIT;
    cell->value = 0;
    shadow_release(cell);
  }
  shadow_acquire(cell);
  return 0;
}
