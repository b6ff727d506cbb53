/**
 * @file
 * @brief 替身怎样走一步：写缓冲何时落地，怎样对付自旋。
 *
 * 只有原子的读能越过写缓冲里的写；别的同步操作都先把写缓冲排空。落地也是一步。
 *
 * 只要没有别的线程插进来，把同一个地方再读一遍不会有新的结果，所以重复的读不是调度点。
 * 有限的自旋因此一口气转完；转得太久的线程则被换下，让别人先走。
 */
#include <model.h>

enum {
  SPIN_LIMIT = 5000,  /**< 连续重复读这么多次，就让别人先走 */
  YIELD_WEIGHT = 100, /**< 一次 sched_yield 抵得上多少次重复的读 */
  STREAK_LIMIT = 10000, /**< 连续走了这么多步，也让别人先走 */
  WORK_LIMIT = 5000, /**< 场景在两个调度点之间最多读写几次，再多就算死循环 */
  SLICE = 1000000, /**< 程序则是每读写这么多次，让别人先走 */
};

/** 正在运行的线程一口气做了些什么。 */
static struct streak {
  const struct thread* thread; /**< 是哪个线程 */
  uint64_t places[16]; /**< 上次改动东西以来，它在哪些地方读过 */
  int place_count;     /**< places 的长度 */
  int spins;           /**< 重复读了几次 */
  int steps;           /**< 走了几步 */
  long work;           /**< 上一步以来的普通读写次数 */
} streak;

/** 每个线程的上一步，如果它是对有竞争的变量的读。 */
static struct reading {
  const void* address; /**< 读的是哪里；不是这样的一步就是 NULL */
  long writes;         /**< 当时那里被写过几次 */
} readings[MAX_THREADS];

static const void* overwritten; /**< 别人写在这里的值就要被盖掉了 */

/** 忘掉上一次执行。 */
void model_reset(void) {
  overwritten = NULL;
  streak = (struct streak){.thread = NULL};
  for (int i = 0; i < thread_count; i++)
    readings[i].address = NULL;
}

/** 那次写是在替身返回之后才发生的，所以到下一个替身里才报告。 */
static void report_overwrite(void) {
  if (overwritten != NULL)
    fail("lost", overwritten, 0, "");
}

/** 让别人先走，回来时重新计数。 */
static void give_way(void) {
  idle_give_way();
  streak = (struct streak){.thread = self};
}

/** 经过一个调度点，再把这一步记到对象上。 */
static bool take(struct step step) {
  report_overwrite();
  if (streak.steps >= STREAK_LIMIT && self->locks_held == 0 &&
      step.until == NULL)
    give_way();
  bool satisfied = scheduler_await(step);
  if (streak.thread != self)
    streak = (struct streak){.thread = self};
  streak.steps++;
  streak.work = 0;
  readings[self->id].address = NULL;
  shadow_order(shadow_of(step.object));
  return satisfied;
}

/** 同上，而且这一步会改动东西。 */
static bool change(struct step step) {
  bool satisfied = take(step);
  streak.place_count = 0;
  idle_note_change();
  return satisfied;
}

/** 让写缓冲里最早的那次写落地。 */
static void land(void) {
  change(STEP("land", self->buffer[0].address));
  buffer_land();
}

/** 排空写缓冲。 */
void model_drain(void) {
  report_overwrite();
  while (self->buffered > 0)
    land();
}

/** 走会改动东西的一步。没等到 until 就醒来时返回 false。 */
bool model_step(struct step step) {
  model_drain();
  return change(step);
}

/** 同上，但这一步不值得叫醒空转的线程：加锁、解锁、睡一会儿，都是轮询的一部分。 */
bool model_quiet_step(struct step step) {
  model_drain();
  idle_wait();
  bool satisfied = take(step);
  streak.place_count = 0;
  return satisfied;
}

/** 又空转了 weight 圈。 */
static void spin(int weight) {
  streak.work = 0;
  streak.spins += weight;
  if (idle_wait())
    streak = (struct streak){.thread = self};
  else if (streak.spins >= SPIN_LIMIT)
    give_way();
}

/** 这次读的记号：从哪条调用链，读哪个对象。 */
static uint64_t place_of(const void* object) {
  uint64_t place = (uintptr_t)object;
  for (int i = 1; i <= top_frame(self); i++)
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
  idle_note_access(object, READ);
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
  if (memory_stack_owner(address) >= 0)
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

/** 又做了相当于 amount 次读写的事。数着它们，好对付不含任何同步操作的循环。 */
void model_count_work(long amount) {
  report_overwrite();
  accesses++;
  effort += amount;
  streak.work += amount;
  if (!rules.is_program && streak.work > WORK_LIMIT)
    fail("spin", NULL, 0, "");
  if (streak.work > SLICE)
    give_way();
}

/** 读写有竞争的变量是一步。读了就写，而别人在中间写过，别人写的值就丢了。 */
static void race_for(const void* address, enum access how) {
  struct cell* cell = shadow_of(address);
  struct reading reading = readings[self->id];
  if (how == READ) {
    look("read", address);
    readings[self->id] = (struct reading){address, cell->count};
    return;
  }
  change(STEP("write", address));
  if (rules.seeks_overwrites && reading.address == address &&
      reading.writes != cell->count)
    overwritten = address;
  cell->count++;
}

/** 一次普通的读写。 */
void model_access(const void* address, size_t size, enum access how) {
  if (self->buffered > 0 && buffer_find(address, size) != NULL)
    model_drain();
  model_count_work(1);
  if (memory_word(address) < 0)
    return;
  if (how == READ && streak.work > WORK_LIMIT && streak.work % 1024 == 0 &&
      idle_wait())
    streak = (struct streak){.thread = self};

  const char* op = how == WRITE ? "write" : "read";
  const char* end = (const char*)address + size;
  const char* racy = race_tolerated_in(address, size);
  for (const char* at = racy; at != NULL;
       at = race_tolerated_in(at + 1, (size_t)(end - at - 1)))
    race_for(at, how);
  idle_note_access(address, how);
  if (racy == NULL) {
    trace_access(op, address, size, "");
  } else { /* 这是一步，不能略去。 */
    trace_watch(address, size);
    trace(op, address, (long)size);
  }
  race_check(address, size, how);
}
