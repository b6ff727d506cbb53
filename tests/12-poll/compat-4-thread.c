/* 其余的接口：线程和同步原语。 */
#include <stdatomic.h>

#include <runner.h>
#include <uv.h>

static uv_sem_t gate;
static uv_mutex_t mutex;
static uv_cond_t cond;
static uv_rwlock_t rwlock;
static uv_key_t key;

/* 在另一个线程里执行 entry，等它做完。 */
static void elsewhere(uv_thread_cb entry, void* arg) {
  uv_thread_t thread;
  assert_ok(uv_thread_create(&thread, entry, arg));
  assert_ok(uv_thread_join(&thread));
}

static void do_nothing(void* unused) {
  (void)unused;
}

TEST(stack_too_large, "栈大到 SIZE_MAX，创建线程就失败，不会得到一个很小的栈") {
  const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, SIZE_MAX};
  uv_thread_t thread;
  assert_int_equal(uv_thread_create_ex(&thread, &options, do_nothing, NULL),
                   UV_EINVAL);
}

static void use_key(void* value) {
  assert_null(uv_key_get(&key));
  uv_key_set(&key, value);
}

TEST(thread_keys, "键的值每个线程各有一份") {
  assert_ok(uv_key_create(&key));
  use_key(&mutex);
  elsewhere(use_key, &cond);
  assert_ptr_equal(uv_key_get(&key), &mutex);
  uv_key_delete(&key);
}

static void find_mutex_busy(void* unused) {
  (void)unused;
  assert_int_equal(uv_mutex_trylock(&mutex), UV_EBUSY);
}

TEST(try_forms, "试着加锁、减信号量都不等待；可重入的锁只许持有者再加") {
  assert_ok(uv_sem_init(&gate, 1));
  assert_ok(uv_sem_trywait(&gate));
  assert_int_equal(uv_sem_trywait(&gate), UV_EAGAIN);

  assert_ok(uv_mutex_init_recursive(&mutex));
  uv_mutex_lock(&mutex);
  assert_ok(uv_mutex_trylock(&mutex));
  uv_mutex_unlock(&mutex);
  elsewhere(find_mutex_busy, NULL);
  uv_mutex_unlock(&mutex);
  uv_mutex_destroy(&mutex);
}

static void raise_flag(void* flag) {
  uv_mutex_lock(&mutex);
  *(bool*)flag = true;
  uv_cond_signal(&cond);
  uv_mutex_unlock(&mutex);
}

TEST(cond_timedwait, "限时的等待不会提前超时") {
  uint64_t start;
  assert_ok(uv_mutex_init(&mutex));
  assert_ok(uv_cond_init(&cond));
  uv_mutex_lock(&mutex);

  do
    start = uv_hrtime();
  while (uv_cond_timedwait(&cond, &mutex, 5000000) != UV_ETIMEDOUT);
  assert_true(uv_hrtime() - start >= 5000000);
}

TEST(cond_timedwait_forever, "限时的等待，期限再远也不溢出") {
  uv_thread_t thread;
  bool flag = false;
  assert_ok(uv_mutex_init(&mutex));
  assert_ok(uv_cond_init(&cond));
  uv_mutex_lock(&mutex);

  assert_ok(uv_thread_create(&thread, raise_flag, &flag));
  while (!flag)
    assert_ok(uv_cond_timedwait(&cond, &mutex, UINT64_MAX));
  uv_mutex_unlock(&mutex);
  assert_ok(uv_thread_join(&thread));
}

static void try_both(void* may_read) {
  assert_int_equal(uv_rwlock_trywrlock(&rwlock), UV_EBUSY);
  assert_int_equal(uv_rwlock_tryrdlock(&rwlock), may_read ? 0 : UV_EBUSY);
  if (may_read)
    uv_rwlock_rdunlock(&rwlock);
}

TEST(rwlock, "读者可以共存，写者独占") {
  assert_ok(uv_rwlock_init(&rwlock));
  uv_rwlock_rdlock(&rwlock);
  elsewhere(try_both, &rwlock);
  uv_rwlock_rdunlock(&rwlock);
  uv_rwlock_wrlock(&rwlock);
  elsewhere(try_both, NULL);
  uv_rwlock_wrunlock(&rwlock);
  assert_ok(uv_rwlock_trywrlock(&rwlock));
  uv_rwlock_wrunlock(&rwlock);
  uv_rwlock_destroy(&rwlock);
}

static atomic_int present, chosen;

static void meet(void* barrier) {
  present++;
  chosen += uv_barrier_wait(barrier);
  assert_int_equal(present, 3);
}

TEST(barrier, "到齐了才一起过栅栏，恰好一个线程得到 1") {
  uv_thread_t threads[3];
  uv_barrier_t barrier;
  assert_int_equal(uv_barrier_init(&barrier, 0), UV_EINVAL);
  assert_ok(uv_barrier_init(&barrier, COUNT(threads)));
  for (int i = 0; i < COUNT(threads); i++)
    assert_ok(uv_thread_create(&threads[i], meet, &barrier));
  for (int i = 0; i < COUNT(threads); i++)
    assert_ok(uv_thread_join(&threads[i]));
  uv_barrier_destroy(&barrier);
  assert_int_equal(chosen, 1);
}
