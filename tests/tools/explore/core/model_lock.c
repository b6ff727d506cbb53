/**
 * @file
 * @brief 互斥锁、自旋锁和读写锁的替身。
 *
 * 影子的 value 是独占者的编号加一；count 是锁被拿了几次，递归的和读者的都算。
 */
#include <errno.h>

#include <model.h>

/** 只试一下，不等。 */
#define TRY 1

/** 互斥锁的种类。真正的 pthread_mutex_init 和各种静态的初值，都把它写在这里。 */
static int kind_of(const pthread_mutex_t* mutex) {
  return mutex->__data.__kind & 3;
}

/** 正在运行的线程是否独占着这把锁。 */
static bool is_mine(const void* lock) {
  return shadow_of(lock)->value == self->id + 1;
}

/** 等 obstacle 变成 0。deadline 是 0 就一直等，是 TRY 就不等。返回 0 或错误码。 */
static int await_vacancy(const char* op, const void* lock, const long* obstacle,
                         uint64_t deadline) {
  (void)*(const volatile char*)lock; /* 指针无效，就在这里崩溃。 */
  if (deadline == 0) {
    model_quiet_step((struct step){op, lock, .unless = obstacle});
    return 0;
  }
  if (deadline == TRY && *obstacle != 0)
    model_look(op, lock);
  else if (deadline == TRY)
    model_quiet_step(STEP(op, lock));
  else
    model_step((struct step){op, lock, obstacle, .deadline = deadline,
                             .awaits_zero = true});
  if (*obstacle == 0)
    return 0;
  object_use("refused", lock, 0)->is_coveted = true;
  return deadline == TRY ? EBUSY : ETIMEDOUT;
}

/** 独占一把空着的锁。 */
static void hold(const char* op, const void* lock, long detail) {
  struct cell* cell = object_use(op, lock, detail);
  cell->value = self->id + 1;
  cell->count = 1;
  self->locks_held++;
  shadow_acquire(cell);
}

/** 少拿了一把锁。试过它的线程也许正为它空转。 */
static void let_go(struct cell* cell) {
  self->locks_held--;
  if (cell->is_coveted)
    idle_note_change();
  cell->is_coveted = false;
}

/** 放开自己独占的锁。 */
static void drop(const char* op, const void* lock, long detail) {
  if (!is_mine(lock))
    fail("misuse", lock, 0, "要放开 %s，可是并没有拿着它");
  struct cell* cell = object_use(op, lock, detail);
  cell->value = cell->count = 0;
  let_go(cell);
  shadow_release(cell);
}

/** 等锁空出来，独占它。 */
static int acquire(const void* lock, uint64_t deadline) {
  int error = await_vacancy("lock", lock, &shadow_of(lock)->count, deadline);
  if (error == 0)
    hold("lock", lock, 0);
  return error;
}

/** 走一步，放开锁。 */
static int release(const void* lock) {
  model_quiet_step(STEP("unlock", lock));
  drop("unlock", lock, 0);
  return 0;
}

/** 销毁一把锁。还有人拿着的，不能销毁。 */
static int destroy_lock(void* lock) {
  if (!is_mine(lock))
    object_destroy(lock);
  return shadow_of(lock)->count == 0 ? 0 : EBUSY;
}

/** 在条件变量上睡下之前放开锁。返回它被拿了几次，醒来时要交给 lock_retake。 */
long lock_drop_for_wait(const void* mutex, const void* cond) {
  long count = shadow_of(mutex)->count;
  if (!is_mine(mutex))
    fail("misuse", mutex, 0, "要在条件变量上等，可是并没有拿着 %s");
  shadow_order(shadow_of(mutex));
  drop("sleep", mutex, (long)cond);
  return count;
}

/** 从条件变量上醒来，重新拿到锁。 */
void lock_retake(const char* op, const void* mutex, const void* cond,
                 long count) {
  shadow_order(shadow_of(mutex));
  hold(op, mutex, (long)cond);
  shadow_of(mutex)->count = count;
}

/* ---- 互斥锁 ---- */

/** 初始化互斥锁。 */
int model_pthread_mutex_init(pthread_mutex_t* mutex,
                             const pthread_mutexattr_t* attributes) {
  ENTER();
  object_initialize(mutex, 0);
  return pthread_mutex_init(mutex, attributes);
}

/** 拿互斥锁。再拿一次自己的锁，结果要看它的种类。 */
static int lock_mutex(pthread_mutex_t* mutex, uint64_t deadline) {
  if (is_mine(mutex) && kind_of(mutex) == PTHREAD_MUTEX_RECURSIVE) {
    shadow_of(mutex)->count++;
    idle_note_progress();
    return 0;
  }
  if (is_mine(mutex) && kind_of(mutex) == PTHREAD_MUTEX_ERRORCHECK)
    return deadline == TRY ? EBUSY : EDEADLK;
  return acquire(mutex, deadline);
}

/** 放开互斥锁。 */
static int unlock_mutex(pthread_mutex_t* mutex) {
  bool is_checked = kind_of(mutex) == PTHREAD_MUTEX_RECURSIVE ||
                    kind_of(mutex) == PTHREAD_MUTEX_ERRORCHECK;
  if (!is_mine(mutex) && is_checked)
    return EPERM;
  if (!is_mine(mutex) || shadow_of(mutex)->count == 1)
    return release(mutex);
  shadow_of(mutex)->count--;
  return 0;
}

MODEL(int, pthread_mutex_lock, (pthread_mutex_t * mutex), lock_mutex(mutex, 0))
MODEL(int, pthread_mutex_trylock, (pthread_mutex_t * mutex),
      lock_mutex(mutex, TRY))
MODEL(int, pthread_mutex_timedlock,
      (pthread_mutex_t * mutex, const struct timespec* deadline),
      lock_mutex(mutex, deadline_at(deadline)))
MODEL(int, pthread_mutex_unlock, (pthread_mutex_t * mutex), unlock_mutex(mutex))
MODEL(int, pthread_mutex_destroy, (void* mutex), destroy_lock(mutex))

/** 初始化 threads.h 的互斥锁。 */
int model_mtx_init(mtx_t* mutex, int type) {
  ENTER();
  object_initialize(mutex, 0);
  return mtx_init(mutex, type);
}

MODEL(int, mtx_trylock, (pthread_mutex_t * mutex),
      thrd_result(lock_mutex(mutex, TRY)))
MODEL(int, mtx_timedlock,
      (pthread_mutex_t * mutex, const struct timespec* deadline),
      thrd_result(lock_mutex(mutex, deadline_at(deadline))))
MODEL(int, mtx_unlock, (pthread_mutex_t * mutex),
      thrd_result(unlock_mutex(mutex)))
ALIAS(mtx_lock, pthread_mutex_lock);
ALIAS(mtx_destroy, pthread_mutex_destroy);

/* ---- 自旋锁：不看快慢，它就是互斥锁 ---- */

MODEL(int, pthread_spin_init, (void* lock), object_initialize(lock, 0))
MODEL(int, pthread_spin_lock, (void* lock), acquire(lock, 0))
MODEL(int, pthread_spin_trylock, (void* lock), acquire(lock, TRY))
MODEL(int, pthread_spin_unlock, (void* lock), release(lock))
ALIAS(pthread_spin_destroy, pthread_mutex_destroy);

/* ---- 读写锁：和 glibc 默认的一样，有写者在等时，读者照样能进 ---- */

/** 读者交出的时钟另放一处，因为只有写者能得到它。 */
static struct cell* readers_of(const void* lock) {
  return shadow_of((const char*)lock + 1);
}

/** 拿读锁。 */
static int lock_for_reading(const void* lock, uint64_t deadline) {
  struct cell* cell = shadow_of(lock);
  if (is_mine(lock))
    return deadline == TRY ? EBUSY : EDEADLK;
  int error = await_vacancy("rdlock", lock, &cell->value, deadline);
  if (error == 0) {
    shadow_acquire(object_use("rdlock", lock, 0));
    cell->count++;
    self->locks_held++;
  }
  return error;
}

/** 拿写锁。 */
static int lock_for_writing(const void* lock, uint64_t deadline) {
  if (is_mine(lock))
    return deadline == TRY ? EBUSY : EDEADLK;
  int error = acquire(lock, deadline);
  if (error == 0)
    shadow_acquire(readers_of(lock));
  return error;
}

/** 放开读锁或者写锁。 */
int model_pthread_rwlock_unlock(const void* lock) {
  ENTER();
  struct cell* cell = shadow_of(lock);
  if (cell->value != 0 || cell->count == 0 || self->locks_held == 0)
    return release(lock);
  model_quiet_step(STEP("unlock", lock));
  object_use("rdunlock", lock, --cell->count);
  let_go(cell);
  shadow_release(readers_of(lock));
  return 0;
}

MODEL(int, pthread_rwlock_rdlock, (void* lock), lock_for_reading(lock, 0))
MODEL(int, pthread_rwlock_wrlock, (void* lock), lock_for_writing(lock, 0))
MODEL(int, pthread_rwlock_tryrdlock, (void* lock), lock_for_reading(lock, TRY))
MODEL(int, pthread_rwlock_trywrlock, (void* lock), lock_for_writing(lock, TRY))
MODEL(int, pthread_rwlock_timedrdlock,
      (void* lock, const struct timespec* deadline),
      lock_for_reading(lock, deadline_at(deadline)))
MODEL(int, pthread_rwlock_timedwrlock,
      (void* lock, const struct timespec* deadline),
      lock_for_writing(lock, deadline_at(deadline)))
ALIAS(pthread_rwlock_init, pthread_spin_init);
ALIAS(pthread_rwlock_destroy, pthread_mutex_destroy);
