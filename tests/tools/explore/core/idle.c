/**
 * @file
 * @brief 认出空转的线程，让它等到别人改动了东西再回来。
 *
 * 被测代码没有经过优化，局部变量都在栈上。一个线程回到同一个地方时，栈的内容没有变，
 * 其间也没有谁改动过别的内存，那它再转多少圈都是一样。有限的循环总有个计数在变，不会被错认。
 */
#include <string.h>

#include <core.h>

/** 栈比这更深，就不去比较了。 */
#define MAX_COMPARED (64 << 10)

/** 一个线程绕圈的情况。路标隔 1、2、4、8……步挪一次，所以多大的圈都认得出。 */
static struct lap {
  long changes;      /**< 立路标时的 changes */
  uint64_t landmark; /**< 路标：当时的位置和栈的散列值 */
  int locks_held; /**< 当时拿着几把锁。路标立在圈里拿锁最少的地方 */
  int visits;        /**< changes 没有变的这段时间，来过几次 */
  bool has_read;     /**< 立了路标以来，看过内存 */
  int futile;        /**< 因为没有别人可等，白转了几圈 */
  long is_nudged;    /**< 它停下之后，有人改动过东西 */
  bool shares_stack; /**< 别的线程碰过它的栈 */
} laps[MAX_THREADS];

static long changes;     /**< 别的线程看得见的改动有过几次 */
static bool has_waiters; /**< 可能有线程在等改动 */

/** 忘掉上一次执行。 */
void idle_reset(void) {
  memset(laps, 0, sizeof(*laps) * (size_t)thread_count);
  changes = 1;
}

/** 正在运行的线程做了别人看得见的改动。 */
void idle_note_change(void) {
  changes++;
  for (int i = 0; has_waiters && i < thread_count; i++)
    laps[i].is_nudged = true;
  has_waiters = false;
}

/** 正在运行的线程读写了内存。 */
void idle_note_access(const void* address, enum access how) {
  int owner = memory_stack_owner(address);
  if (owner >= 0 && owner != self->id)
    laps[owner].shares_stack = true;
  if (!(how & WRITE))
    laps[self->id].has_read = true;
  else if (owner < 0 || laps[owner].shares_stack)
    idle_note_change();
}

/** 正在运行的线程做了重复不了的事，比如读时钟。 */
void idle_note_progress(void) {
  laps[self->id].changes = 0;
}

/** 正在运行的线程的位置和栈的散列值。 */
static uint64_t stack_hash(const char* top) {
  uint64_t hash = (uintptr_t)self->frames[top_frame(self)];
  for (const char* at = self->stack_end; at < top; at += sizeof(uint64_t))
    hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15U + *(const uint64_t*)at;
  effort += (top - self->stack_end) / 32;
  return hash;
}

/** 正在运行的线程是否绕了一圈，什么也没有变。 */
static bool is_idling(void) {
  struct lap* lap = &laps[self->id];
  const char* top = fiber_stack_top(self->id);
  if (lap->changes != changes || top - self->stack_end > MAX_COMPARED) {
    lap->changes = changes;
    lap->visits = lap->futile = 0;
    return false;
  }

  uint64_t here = stack_hash(top);
  if (lap->visits > 0 && here == lap->landmark)
    return true;
  lap->visits++;
  bool is_due = (lap->visits & (lap->visits - 1)) == 0;
  if (is_due || self->locks_held < lap->locks_held) {
    lap->landmark = here;
    lap->locks_held = self->locks_held;
    lap->has_read = false;
  }
  return false;
}

/** 等别人改动东西。没有别人可等，就返回 false。 */
static bool await_change(const char* op, enum patience patience) {
  long* is_nudged = &laps[self->id].is_nudged;
  *is_nudged = false;
  has_waiters = true;
  return scheduler_await(
      (struct step){.op = op, .until = is_nudged, .patience = patience});
}

/** 还能走的线程都在空转，而且各自又白转过一圈。 */
static bool is_hopeless(void) {
  for (struct thread* t = threads; t < threads + thread_count; t++) {
    bool is_stuck = laps[t->id].changes == changes && laps[t->id].futile > 1;
    if (!t->finished && t->next.patience != IMPATIENT && !is_stuck)
      return false;
  }
  return true;
}

/** 线程连内存都不看，所以不是在等什么，比如为了不让进程结束而写的 while (1)。 */
_Noreturn void idle_forever(void) {
  static const long never = 0;
  scheduler_await(
      (struct step){.op = "spin", .until = &never, .patience = IDLE});
  fail(rules.is_program ? "long" : "spin", NULL, 0, "");
}

/** 线程来到了一个它可能反复经过的地方。它要是在空转，就等一等，并返回 true。 */
bool idle_wait(void) {
  if (!is_idling())
    return false;
  if (!laps[self->id].has_read)
    idle_forever();
  if (!await_change("spin", IDLE)) {
    laps[self->id].futile++;
    if (is_hopeless())
      fail("spin", NULL, 0, "");
  }
  return true;
}

/** 线程不是在空转，但已经独占了很久：让别人先走。 */
void idle_give_way(void) {
  await_change("yield", BUSY);
}
