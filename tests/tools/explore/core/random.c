/**
 * @file
 * @brief 树大得走不完时，随机地挑路走。种子相同，走的路就相同。
 *
 * 主要的办法是 PCT（Burckhardt 等，2010）：给每个线程一个随机的优先级，总让最高的走；
 * 再随机挑几个岔口，在那里把正在走的线程降到最低。需要几次“恰好”的错误，就挑几个岔口。
 */
#include <core.h>

/** 一次执行里最多降几次级。 */
#define MAX_DEMOTIONS 3

/** 分辨多少处不同的代码。 */
#define SITES 1021

/** 一次执行怎样挑线程。 */
enum strategy {
  SYSTEMATIC, /**< 不随机：总走第一条路，其余的留给回溯 */
  BY_THREAD,  /**< PCT */
  BY_ENTRY, /**< 入口相同的线程同升同降，降级的地方按代码挑，见 is_turning_point */
  WANDERING, /**< 每个岔口都可能换人 */
};

/** 这次执行的打算。 */
static struct plan {
  enum strategy strategy;       /**< 怎样挑线程 */
  uint64_t seed;                /**< 优先级由它算出 */
  int demotions[MAX_DEMOTIONS]; /**< 在哪些岔口降级；-1 表示不用 */
  int patience;                 /**< 越大，换人越少 */
  bool wakes_early;             /**< 是否也试虚假唤醒和提前到期 */
  bool is_seen[SITES]; /**< 哪些代码已经走到过，按地址的散列 */
  int demoted;         /**< 已经降了几次级 */
  int demoted_at[MAX_THREADS]; /**< 各个线程是第几次降下去的 */
} plan;

static uint64_t dice; /**< 随机数的状态 */

/** 0 到 count - 1 之间的随机数。 */
static int roll(int count) {
  dice = mix(dice, 0);
  return (int)(dice % (uint64_t)count);
}

/** 开始一次随机的执行。它有多少个岔口，照上一次的估计。 */
void random_start(uint64_t seed) {
  int forks = search_depth() + 1;
  dice = mix(seed, seed);
  plan = (struct plan){.seed = dice, .strategy = BY_THREAD + roll(3)};
  plan.patience = 1 << roll(5);
  plan.wakes_early = roll(4) == 0;
  int count = 1 + roll(MAX_DEMOTIONS);
  for (int i = 0; i < MAX_DEMOTIONS; i++)
    plan.demotions[i] = i < count ? roll(forks) : -1;
  search_start(MAX_STEPS);
}

/** 把正在运行的线程降到最低。 */
static void demote(void) {
  plan.demoted++;
  for (struct thread* t = threads; t < threads + thread_count; t++)
    if (t == self || (plan.strategy == BY_ENTRY && t->entry == self->entry))
      plan.demoted_at[t->id] = plan.demoted;
}

/**
 * 是否该在这个岔口降级。一百个线程执行同一段代码时，岔口有几百个，不同的代码却只有几处：
 * 在每处第一次走到时掷骰子，才容易碰上“第一个写者做到一半，唯一的读者就来了”。
 */
static bool is_turning_point(void) {
  if (plan.strategy == BY_ENTRY) {
    bool* is_seen =
        &plan.is_seen[(uintptr_t)self->frames[top_frame(self)] % SITES];
    bool is_new = !*is_seen;
    *is_seen = true;
    return is_new && roll(2 * plan.patience) == 0;
  }
  for (int i = 0; i < MAX_DEMOTIONS; i++)
    if (plan.demotions[i] == search_depth())
      return true;
  return false;
}

/** 线程的名次，小的先走。 */
static uint64_t rank_of(const struct thread* t) {
  uint64_t group = plan.strategy == BY_ENTRY ? (uintptr_t)t->entry : 0;
  return (uint64_t)plan.demoted_at[t->id] << 32 |
         (mix(plan.seed, group) & 0xffff0000) |
         (mix(plan.seed, (uint64_t)t->id) & 0xffff);
}

/** 第一次来到一个岔口，先试哪个线程。前 ready 个现在就能走，其余的要提前醒来。 */
int random_thread(struct thread** candidates, int ready, int count) {
  if (plan.strategy == SYSTEMATIC)
    return 0;
  if (plan.wakes_early && count > ready && roll(8) == 0)
    return ready + roll(count - ready);
  if (plan.strategy == WANDERING)
    return candidates[0] == self && roll(plan.patience) > 0 ? 0 : roll(ready);

  if (is_turning_point())
    demote();
  if (self->next.patience != IMPATIENT)
    plan.demoted_at[self->id] = ++plan.demoted;
  int best = 0;
  for (int i = 1; i < ready; i++)
    if (rank_of(candidates[i]) < rank_of(candidates[best]))
      best = i;
  return best;
}

/** 别的问题，先试哪个答案。 */
int random_answer(int count) {
  return plan.strategy == SYSTEMATIC ? 0 : roll(count);
}
