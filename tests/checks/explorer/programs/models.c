/* 各种同步对象的替身。对的写法和错的写法成对出现。 */
#include <semaphore.h>
#include <stdatomic.h>
#include <threads.h>

#include "cases.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int data;

/* ---- 锁 ---- */

static void* add_twice_locked(void* unused) {
  pthread_mutex_lock(&mutex);
  pthread_mutex_lock(&mutex);
  pthread_mutex_unlock(&mutex);
  data++;
  pthread_mutex_unlock(&mutex);
  return unused;
}

static void set_kind(int kind) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, kind);
  pthread_mutex_init(&mutex, &attributes);
}

CASE(recursive, ok, "") {
  set_kind(PTHREAD_MUTEX_RECURSIVE);
  run_both(add_twice_locked, add_twice_locked);
  assert(data == 2);
}

CASE(not_recursive, deadlock, "等 mutex，它在自己手里") {
  run_both(add_twice_locked, add_twice_locked);
}

CASE(error_checking, ok, "") {
  set_kind(PTHREAD_MUTEX_ERRORCHECK);
  assert(pthread_mutex_unlock(&mutex) == EPERM);
  pthread_mutex_lock(&mutex);
  assert(pthread_mutex_lock(&mutex) == EDEADLK);
}

static void* be_refused(void* unused) {
  struct timespec deadline = soon();
  assert(pthread_mutex_trylock(&mutex) == EBUSY);
  assert(pthread_mutex_timedlock(&mutex, &deadline) == ETIMEDOUT);
  return unused;
}

CASE(refused, ok, "") {
  pthread_mutex_lock(&mutex);
  pthread_join(spawn(be_refused, NULL), NULL);
}

static void* add_in_time(void* unused) {
  struct timespec deadline = soon();
  if (pthread_mutex_timedlock(&mutex, &deadline) == 0) {
    data++;
    pthread_mutex_unlock(&mutex);
  }
  return unused;
}

CASE(timed_out, assert, "没拿到 mutex") {
  run_both(add_in_time, add_in_time);
  assert(data == 2);
}

static void* leave_locked(void* unused) {
  pthread_mutex_lock(&mutex);
  return unused;
}

CASE(abandoned, deadlock, "那个线程已经结束了") {
  run_both(leave_locked, leave_locked);
}

CASE(lock_on_the_stack, ok, "") {
  for (int i = 0; i < 2; i++) {
    pthread_mutex_t local = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&local);
    pthread_mutex_unlock(&local);
    pthread_mutex_destroy(&local);
  }
}

CASE(destroyed, freed, "mutex 已经销毁了") {
  pthread_mutex_destroy(&mutex);
  pthread_mutex_lock(&mutex);
}

static pthread_spinlock_t spinlock;

static void* add_spinning(void* unused) {
  pthread_spin_lock(&spinlock);
  data++;
  pthread_spin_unlock(&spinlock);
  return unused;
}

CASE(spin_lock, ok, "") {
  pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE);
  run_both(add_spinning, add_spinning);
  assert(data == 2);
}

/* ---- 读写锁和屏障 ---- */

static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t barrier;

static void* add_as_writer(void* unused) {
  pthread_rwlock_wrlock(&rwlock);
  data++;
  pthread_rwlock_unlock(&rwlock);
  return unused;
}

static void* add_as_reader(void* unused) {
  pthread_rwlock_rdlock(&rwlock);
  data++;
  pthread_rwlock_unlock(&rwlock);
  return unused;
}

CASE(reader_and_writer, ok, "") {
  run_both(add_as_reader, add_as_writer);
  assert(data == 2);
}

CASE(two_readers_write, lost, "拿到 rwlock 的读锁") {
  run_both(add_as_reader, add_as_reader);
}

CASE(upgrade, deadlock, "等 rwlock，它在自己手里") {
  pthread_rwlock_rdlock(&rwlock);
  pthread_rwlock_wrlock(&rwlock);
}

static atomic_int arrivals, leaders;

static void* meet_twice(void* unused) {
  for (int round = 1; round <= 2; round++) {
    arrivals++;
    leaders += pthread_barrier_wait(&barrier) != 0;
    assert(arrivals >= 2 * round);
  }
  return unused;
}

CASE(barrier, ok, "") {
  pthread_barrier_init(&barrier, NULL, 2);
  run_both(meet_twice, meet_twice);
  assert(leaders == 2);
}

CASE(barrier_too_wide, deadlock, "在屏障 barrier 前等人到齐") {
  pthread_barrier_init(&barrier, NULL, 3);
  run_both(meet_twice, meet_twice);
}

static void* write_then_meet(void* unused) {
  data = 1;
  pthread_barrier_wait(&barrier);
  return unused;
}

static void* meet_then_read(void* unused) {
  pthread_barrier_wait(&barrier);
  assert(data == 1);
  return unused;
}

CASE(barrier_orders, ok, "") {
  pthread_barrier_init(&barrier, NULL, 2);
  run_both(write_then_meet, meet_then_read);
}

/* ---- 线程私有的东西 ---- */

static _Thread_local int own = 5;
static int* published;
static pthread_key_t key;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static sem_t lent, returned;

static void count_destruction(void* value) {
  arrivals += *(int*)value;
}

static void make_key(void) {
  pthread_key_create(&key, count_destruction);
}

static void* use_own(void* unused) {
  pthread_once(&once, make_key);
  assert(pthread_getspecific(key) == NULL);
  pthread_setspecific(key, &own);
  own++;
  pthread_exit(unused);
}

CASE(thread_local, ok, "") {
  run_both(use_own, use_own);
  assert(own == 5 && arrivals == 12);
}

static void* lend_own(void* unused) {
  published = &own;
  sem_post(&lent);
  sem_wait(&returned);
  assert(own == 7);
  return unused;
}

static void borrow(int value) {
  sem_init(&lent, 0, 0);
  sem_init(&returned, 0, 0);
  pthread_t lender = spawn(lend_own, NULL);
  sem_wait(&lent);
  *published = value;
  sem_post(&returned);
  pthread_join(lender, NULL);
  assert(own == 5);
}

CASE(thread_local_lent, ok, "") {
  borrow(7);
}

CASE(thread_local_named, assert, "把 own 从 5 改成 8") {
  borrow(8);
}

/* ---- C11 ---- */

static mtx_t mtx;
static cnd_t cnd;
static tss_t tss;
static once_flag flag = ONCE_FLAG_INIT;

static void prepare(void) {
  mtx_init(&mtx, mtx_timed | mtx_recursive);
  cnd_init(&cnd);
  tss_create(&tss, NULL);
}

static int report_in(void* signals) {
  call_once(&flag, prepare);
  tss_set(tss, &data);
  mtx_lock(&mtx);
  assert(mtx_trylock(&mtx) == thrd_success && tss_get(tss) == &data);
  mtx_unlock(&mtx);
  data = 1;
  if (signals != NULL)
    cnd_signal(&cnd);
  mtx_unlock(&mtx);
  thrd_exit(-3);
}

static void await_report(void* signals) {
  thrd_t thread;
  int result;
  thrd_create(&thread, report_in, signals);
  call_once(&flag, prepare);
  mtx_lock(&mtx);
  while (data == 0)
    cnd_wait(&cnd, &mtx);
  struct timespec deadline = soon();
  assert(cnd_timedwait(&cnd, &mtx, &deadline) == thrd_timedout);
  mtx_unlock(&mtx);
  thrd_join(thread, &result);
  assert(result == -3 && !thrd_equal(thread, thrd_current()));
}

CASE(c11, ok, "") {
  await_report(&cnd);
}

CASE(c11_silent, deadlock, "主线程睡在 cnd 上") {
  await_report(NULL);
}
