/**
 * @file
 * @brief 替身怎样走一步：写缓冲何时落地，怎样对付自旋。
 *
 * 只有原子的读能越过写缓冲里的写；别的同步操作都先把写缓冲排空。落地也是一步。
 *
 * 只要没有别的线程插进来，把同一个地方再读一遍不会有新的结果，所以重复的读不是调度点。
 * 有限的自旋因此一口气转完；转个不停的线程则被换下，等别人改动了东西再回来。
 */
#include <model.h>

/** 连续重复读这么多次，就算转个不停。 */
#define SPIN_LIMIT 5000

/** 一次 sched_yield 抵得上多少次重复的读。 */
#define YIELD_WEIGHT 100

/** 两个调度点之间最多读写这么多次，再多就算死循环。 */
#define ACCESS_LIMIT 5000

/** 正在运行的线程一口气做了些什么。 */
static struct streak {
  const struct thread* thread; /**< 是哪个线程 */
  uint64_t places[16]; /**< 上次改动东西以来，它在哪些地方读过 */
  int place_count;     /**< places 的长度 */
  int spins;           /**< 重复读了几次 */
  int stalls;          /**< 让了几次，都没有别人可以运行 */
  int accesses;        /**< 上一步以来的普通读写次数 */
} streak;

/** 忘掉上一次执行。 */
void model_reset(void) {
  streak = (struct streak){.thread = NULL};
}

/** 经过一个调度点，再把这一步记到对象上。 */
static bool take(struct step step) {
  bool satisfied = scheduler_await(step);
  if (streak.thread != self)
    streak = (struct streak){.thread = self};
  streak.accesses = 0;
  shadow_order(shadow_of(step.object));
  return satisfied;
}

/** 同上，而且这一步会改动东西。 */
static bool change(struct step step) {
  bool satisfied = take(step);
  streak.place_count = 0;
  for (struct thread* t = threads; t < threads + thread_count; t++)
    t->nudged = true;
  return satisfied;
}

/** 让写缓冲里最早的那次写落地。 */
static void land(void) {
  change(STEP("land", self->buffer[0].address));
  buffer_land();
}

/** 排空写缓冲。 */
void model_drain(void) {
  while (self->buffered > 0)
    land();
}

/** 走会改动东西的一步。没等到 until 就醒来时返回 false。 */
bool model_step(struct step step) {
  model_drain();
  return change(step);
}

/** 又空转了 weight 圈。转得太久就让别人先走；让了也没用，就是真的停不下来。 */
static void spin(int weight) {
  streak.accesses = 0;
  streak.spins += weight;
  if (streak.spins < SPIN_LIMIT)
    return;

  self->nudged = false;
  take((struct step){.op = "spin", .until = &self->nudged, .is_patient = true});
  streak.spins = 0;
  if (!self->nudged && ++streak.stalls > 20)
    fail("spin", NULL, 0, "");
}

/** 这次读的记号：从哪条调用链，读哪个对象。 */
static uint64_t place_of(const void* object) {
  uint64_t place = (uintptr_t)object;
  for (int i = 1; i <= self->depth; i++)
    place = mix(place, (uintptr_t)self->frames[i]);
  return place;
}

/** 这次读是不是重复的。 */
static bool is_repeat(uint64_t place) {
  for (int i = 0; streak.thread == self && i < streak.place_count; i++)
    if (streak.places[i] == place)
      return true;
  return false;
}

/** 走不改动东西的一步，不管写缓冲。 */
static void look(const char* op, const void* object) {
  uint64_t place = place_of(object);
  if (is_repeat(place)) {
    spin(1);
    trace_mute(streak.spins > 16);
    shadow_order(shadow_of(object));
    return;
  }
  take(STEP(op, object));
  if (streak.place_count < 16)
    streak.places[streak.place_count++] = place;
}

/** 走多半不改动东西的一步，比如试一把锁。 */
void model_look(const char* op, const void* object) {
  model_drain();
  look(op, object);
}

/** 原子的读。写缓冲里的写，可以有任意几次赶在它前面落地；自旋时则不再拖延。 */
void model_load(const void* address) {
  if (self->buffered > 0 && is_repeat(place_of(address)))
    model_drain();
  while (self->buffered > 0 &&
         scheduler_decide("land", self->buffer[0].address, false))
    land();
  look("load", address);
}

/** 一次比 seq_cst 弱的写，是否要留在写缓冲里。前面有写在等，它就只能跟着等。 */
bool model_delays(const void* address, bool would_change) {
  if (fiber_owns(address))
    return false; /* 等到落地时，栈上的这个位置可能已经另作他用。 */
  if (self->buffered == MAX_BUFFERED)
    land();
  return self->buffered > 0 || (would_change && thread_count > 1 &&
                                scheduler_decide("delay", address, true));
}

/** 线程说它在等别人。 */
void model_yield(void) {
  model_drain();
  spin(YIELD_WEIGHT);
}

/** 又做了相当于 amount 次读写的事。数着它们，好发现不含任何同步操作的死循环。 */
void model_count_work(int amount) {
  streak.accesses += amount;
  if (streak.accesses > ACCESS_LIMIT)
    fail("spin", NULL, 0, "");
}

/** 一次普通的读写。 */
void model_access(const void* address, size_t size, enum access how) {
  model_count_work(1);
  if (self->buffered > 0 && buffer_find(address, size) != NULL)
    model_drain();
  shadow_access(address, size, how);
}
