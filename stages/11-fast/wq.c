/**
 * @file
 * @brief 任务队列上的入队、睡眠和唤醒。唤醒很贵，能不做就不做。
 *
 * 已经被唤醒或正在自旋、马上会来看队列的线程，叫作候补。有候补，或者根本没有线程在睡，
 * 就一定有人会来看队列，不唤醒也不会让任务白等。每当 mutex 没有人持有时，下面两条都成立：
 *
 * - 只要有任务可以执行，就有人会来。
 * - 只要收件箱开着，就有人会来，而且线程池没有开始关闭。
 *
 * 它们由 uv__wq_unlock 维持，所以改动过线程池的人都要用它解锁。
 */
#include <fatal.h>
#include <inbox.h>
#include <pool.h>

/** 平时最多要几个候补。一个就够正确；但它可能排在一个忙着的核上，所以多留一个。 */
#define MAX_SCOUTS 2

/** 一个睡着的工作线程。放在它自己的栈上。 */
struct sleeper {
  QUEUE node;    /**< 在 sleepers 里 */
  uv_sem_t bell; /**< 只叫醒它一个 */
};

/**
 * 不再唤醒谁的话，是否也有人会来看队列。
 * @context 任何线程，持有 mutex。
 */
static bool is_attended(void) {
  return uv__pool.scouts > 0 || uv__pool.idle_threads == 0;
}

/**
 * 把收件箱里的任务收进 wq。
 * @context 任何线程，持有 mutex。
 */
void uv__wq_collect(void) {
  uv__inbox_collect(&uv__pool.inbox, &uv__pool.wq);
}

/**
 * 声明有事可做。真正的唤醒留给 uv__wq_unlock。
 * @context 任何线程，持有 mutex。
 */
void uv__wq_wake(void) {
  uv__pool.wake_wanted = true;
}

/**
 * 把节点排到 wq 的队尾，并为它要求一次唤醒。
 * @context 任何线程，持有 mutex。
 */
void uv__wq_push(QUEUE* node) {
  QUEUE_INSERT_TAIL(&uv__pool.wq, node);
  uv__wq_wake();
}

/**
 * 多了一个候补。它会来看，所以收件箱就可以打开了。
 * @context 任何线程，持有 mutex。
 */
static void add_scout(void) {
  uv__pool.scouts++;
  if (!uv__pool_is_closing())
    uv__inbox_open(&uv__pool.inbox);
}

/**
 * 排着队的是否多于 count 个。
 * @context 任何线程，持有 mutex。
 */
static bool backlog_exceeds(unsigned count) {
  QUEUE* node;

  uv__wq_collect();
  QUEUE_FOREACH (node, &uv__pool.wq)
    if (count-- == 0)
      return !uv__slow_io_stalled();
  return false;
}

/**
 * 是否该加宽接力：忙着的线程越多，候补就可以越多，但不必多过排着队的任务。
 * @context 任何线程，持有 mutex。
 */
bool uv__wq_is_short_handed(void) {
  unsigned idle = uv__pool.idle_threads, scouts = uv__pool.scouts;
  unsigned busy = uv__pool.nthreads - idle - scouts;

  if (atomic_load(&uv__pool.tasks_are_long))
    busy += MAX_SCOUTS; /* 不用等也知道，头两个候补一到就会忙上一阵。 */
  return idle > 0 && busy > 1 && scouts < MAX_SCOUTS * busy &&
         backlog_exceeds(scouts);
}

/**
 * 平时要几个候补。循环自旋时占着一个核，第二个候补来了也只是抢锁。
 * @context 任何线程，不必持锁。
 */
static unsigned usual_scouts(void) {
  return atomic_load(&uv__pool.spin_invited) ? 1 : MAX_SCOUTS;
}

/**
 * 让睡得最久的线程成为候补，由调用者去叫醒它。不需要或者没有，就返回 NULL。
 * @context 任何线程，持有 mutex。
 */
static struct sleeper* recruit(void) {
  if (uv__pool.idle_threads == 0)
    return NULL;
  if (uv__pool.scouts >= usual_scouts() && !uv__wq_is_short_handed())
    return NULL;
  uv__pool.idle_threads--;
  add_scout();
  return QUEUE_DATA(queue_pop(&uv__pool.sleepers), struct sleeper, node);
}

/**
 * 恢复两条不变式，然后解锁。叫醒放在锁外，免得对方一醒来就撞在锁上。
 * @context 任何线程，进入时持有 mutex。
 */
void uv__wq_unlock(void) {
  if (!is_attended() && uv__inbox_close(&uv__pool.inbox, &uv__pool.wq))
    uv__wq_wake();

  struct sleeper* sleeper = uv__pool.wake_wanted ? recruit() : NULL;
  uv__pool.wake_wanted = false;
  uv_mutex_unlock(&uv__pool.mutex);
  if (sleeper != NULL)
    uv_sem_post(&sleeper->bell);
}

/**
 * 睡到被选为候补。
 * @context 工作线程，持有 mutex；睡着的时候锁是放开的。
 */
static void sleep_until_recruited(void) {
  struct sleeper self;

  uv__check(uv_sem_init(&self.bell, 0), "uv_sem_init");
  QUEUE_INSERT_TAIL(&uv__pool.sleepers, &self.node);
  uv__pool.idle_threads++;
  uv__wq_unlock();
  uv_sem_wait(&self.bell);
  uv_sem_destroy(&self.bell);
  uv_mutex_lock(&uv__pool.mutex);
}

/**
 * 自己当候补，自旋一小会儿。
 * @context 工作线程，持有 mutex；自旋的时候锁是放开的。
 */
static void spin_as_scout(void) {
  add_scout();
  uv__pool.has_spinner = true;
  uv__wq_unlock();
  uv__spin_for_tasks();
  uv_mutex_lock(&uv__pool.mutex);
  uv__pool.has_spinner = false;
}

/**
 * 人手不够就先叫人，再去取任务。每叫一个都放开锁，醒来的线程可以帮着叫。
 * @context 还算作候补的工作线程，进入和返回时都持有 mutex。
 */
static void widen_relay(void) {
  while (uv__wq_is_short_handed()) {
    uv__wq_wake();
    uv__wq_unlock();
    uv_mutex_lock(&uv__pool.mutex);
  }
}

/**
 * 等新任务。返回不等于有事可做，调用者必须重新检查。
 * @context 工作线程，持有 mutex；等的时候锁是放开的。
 */
void uv__wq_wait(void) {
  bool should_spin = !uv__pool.has_spinner && !uv__pool_is_closing() &&
                     atomic_load(&uv__pool.spin_invited);
  if (should_spin)
    spin_as_scout();
  else
    sleep_until_recruited();
  widen_relay();
  uv__pool.scouts--;
}
