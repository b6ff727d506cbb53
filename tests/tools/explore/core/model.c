/**
 * @file
 * @brief 替身怎样走一步，以及怎样对付自旋。
 *
 * 只要没有别的线程插进来，把同一个地方再读一遍不会有新的结果，所以重复的读不是调度点。有限的自旋因此一口气转完；转个不停的线程则被换下，等别人改动了东西再回来。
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

/** 走会改动东西的一步。没等到 until 就醒来时返回 false。 */
bool model_step(struct step step) {
  bool satisfied = take(step);
  streak.place_count = 0;
  for (struct thread* t = threads; t < threads + thread_count; t++)
    t->nudged = true;
  return satisfied;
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

/** 走只读不写的一步。 */
void model_look(const char* op, const void* object) {
  uint64_t place = (uintptr_t)object;
  for (int i = 1; i <= self->depth; i++)
    place = mix(place, (uintptr_t)self->frames[i]);

  for (int i = 0; streak.thread == self && i < streak.place_count; i++) {
    if (streak.places[i] == place) {
      spin(1);
      trace_mute(streak.spins > 16);
      shadow_order(shadow_of(object));
      return;
    }
  }
  take(STEP(op, object));
  if (streak.place_count < 16)
    streak.places[streak.place_count++] = place;
}

/** 线程说它在等别人。 */
void model_yield(void) {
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
  shadow_access(address, size, how);
}
