/* 又长又绕的程序：对的不能说成错的，错的还得找得到。 */
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "cases.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t other = PTHREAD_MUTEX_INITIALIZER;
static atomic_int flag;
static int counter, rounds;

static void* add_locked(void* unused) {
  for (int i = 0; i < rounds; i++) {
    pthread_mutex_lock(&mutex);
    counter++;
    pthread_mutex_unlock(&mutex);
  }
  return unused;
}

static void* add_unlocked(void* unused) {
  for (int i = 0; i < rounds; i++)
    counter++;
  return unused;
}

CASE(thousand_locked, budget, "随机地试了") {
  rounds = 1000;
  run_both(add_locked, add_locked);
  assert(counter == 2000);
}

CASE(too_long, long, "只转两三圈") {
  rounds = 100000;
  run_both(add_locked, add_locked);
}

CASE(many_unlocked, lost, "它这时已经是") {
  rounds = 100000;
  run_both(add_unlocked, add_unlocked);
}

CASE(one_forgets, lost, "起因是数据竞争") {
  rounds = 100000;
  run_both(add_locked, add_unlocked);
}

/* ---- 轮询 ---- */

static void* poll_locked(void* unused) {
  for (bool is_done = false; !is_done;) {
    pthread_mutex_lock(&mutex);
    is_done = counter > 0;
    pthread_mutex_unlock(&mutex);
  }
  return unused;
}

static void* poll_sleeping(void* unused) {
  while (!flag)
    usleep(100);
  return unused;
}

static void* finish(void* unused) {
  rounds = 1;
  add_locked(NULL);
  flag = true;
  return unused;
}

CASE(polling, ok, "") {
  pthread_t second = spawn(poll_locked, NULL);
  run_both(poll_locked, finish);
  pthread_join(second, NULL);
}

CASE(polling_asleep, ok, "") {
  run_both(poll_sleeping, finish);
}

CASE(polling_in_vain, spin, "永远停不下来") {
  run_both(poll_locked, poll_sleeping);
}

static void* back_off(void* is_reversed) {
  pthread_mutex_t* first = is_reversed ? &other : &mutex;
  pthread_mutex_t* second = is_reversed ? &mutex : &other;
  pthread_mutex_lock(first);
  while (pthread_mutex_trylock(second) != 0) {
    pthread_mutex_unlock(first);
    pthread_mutex_lock(first);
  }
  counter++;
  pthread_mutex_unlock(second);
  pthread_mutex_unlock(first);
  return NULL;
}

CASE(backing_off, ok, "") {
  pthread_t thread = spawn(back_off, &other);
  back_off(NULL);
  pthread_join(thread, NULL);
}

/* ---- 看着像空转，其实有个头 ---- */

CASE(bounded_spin, ok, "") {
  for (register int i = 0; i < 20000 && !flag; i++)
    sched_yield();
}

CASE(hidden_progress, ok, "") {
  static unsigned seed;
  static char words[] = "a a a a a a a a a a a a";
  while (rand_r(&seed) % 50 != 0 && !flag)
    sched_yield();
  for (strtok(words, " "); strtok(NULL, " ") != NULL && !flag;)
    sched_yield();
  while (rand() % 50 != 0 && !flag) /* NOLINT(cert-msc30-c) */
    sched_yield();
}

static int depth_of(int n) {
  return n == 0 ? 0 : 1 + depth_of(n - 1);
}

CASE(deep_recursion, ok, "") {
  assert(depth_of(10000) == 10000);
}

static void* tick(void* unused) {
  for (;;) {
    printf("%d\n", flag);
    usleep(100);
  }
  return unused;
}

CASE(ticking_forever, long, "本来就不结束") {
  pthread_join(spawn(tick, NULL), NULL);
}

CASE(ticking_in_background, ok, "") {
  pthread_detach(spawn(tick, NULL));
}

static void* complain(void* unused) {
  assert(unused != NULL);
  return unused;
}

CASE(empty_loop_hides_nothing, assert, "complain 发现") {
  spawn(complain, NULL);
  for (;;)
    continue;
}

static void* spin_on_counter(void* unused) {
  while (counter == 0)
    continue;
  return unused;
}

CASE(plain_spin, race, "看到 counter 是 0") {
  run_both(spin_on_counter, finish);
}
