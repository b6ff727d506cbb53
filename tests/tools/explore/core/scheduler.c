/**
 * @file
 * @brief 调度器：在每个调度点上决定接下来轮到哪个线程。
 *
 * 任何时刻只有一个线程在运行。它走不动了，换谁都不花代价；它还能走却被换下，就是一次抢占。
 * 虚假唤醒，以及别人还能走时就先超时，也各算一次抢占。
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <core.h>

/** 进程就要结束时，别的线程最多再走几步；要看的岔口都过去之后，重放也再走这么多步。 */
#define LINGERING_STEPS 1000

/** 一个岔口上可以选的线程。 */
struct options {
  struct thread* threads[MAX_THREADS]; /**< 不花代价的排在前面 */
  int free;                            /**< 几个不花代价 */
  int ready;                           /**< 几个不必提前醒来 */
  int count;                           /**< 一共几个 */
};

static struct outcome outcome; /**< 这次执行的结局 */
static bool is_pruning;        /**< 走到到过的状态就提前结束 */
static bool is_scripted; /**< 开场期间不做选择，总走第一条路 */
static int last_step;    /**< 走到这一步，执行就算结束 */
static int first_shown, last_shown; /**< 重放时，哪些岔口要连选项一起记下 */

/** 结束这次执行，回到 scheduler_run。 */
static _Noreturn void finish(void) {
  fiber_switch(self->id, EXPLORER);
  abort();
}

/** 报告每个没结束的线程停在哪一步。 */
static void trace_positions(void) {
  for (struct thread* t = threads; t < threads + thread_count; t++)
    if (!t->finished)
      trace_thread(t, "at", t->next.object, 0, t->next.op);
}

/** 以失败结束这次执行。object 和 value 的含义随 kind 而定。 */
_Noreturn void fail(const char* kind, const void* object, long value,
                    const char* text) {
  outcome.failure = kind;
  outcome.object = object;
  trace_mute(false);
  trace_locals();
  trace_positions();
  trace_thread(self, "fail", NULL, 0, kind);
  trace_thread(self, "because", object, value, text);
  finish();
}

/** 线程是否没有结束，也没有被锁挡着。 */
static bool is_unlocked(const struct thread* t) {
  return !t->finished && (t->next.unless == NULL || *t->next.unless == 0);
}

/** 线程等的事是否已经发生。 */
static bool is_satisfied(const struct thread* t) {
  return t->next.until == NULL || (*t->next.until == 0) == t->next.awaits_zero;
}

/** 线程现在就能走。 */
static bool is_ready(const struct thread* t) {
  bool is_overdue = t->next.deadline != 0 && t->next.deadline <= now;
  return is_unlocked(t) && (is_satisfied(t) || is_overdue);
}

/** 线程等的事没有发生，但它可能提前醒来。 */
static bool may_wake_early(const struct thread* t) {
  const struct step* next = &t->next;
  return (next->may_misfire || next->deadline != 0 || next->patience == BUSY) &&
         is_unlocked(t) && !is_ready(t);
}

/** 把符合条件的线程添进选项。 */
static void offer(struct options* options, bool (*fits)(const struct thread*)) {
  for (struct thread* t = threads; t < threads + thread_count; t++)
    if (fits(t))
      options->threads[options->count++] = t;
}

/** 线程现在就能走，却没有在运行。 */
static bool is_standing_by(const struct thread* t) {
  return t != self && is_ready(t);
}

/** 把限时等待的线程里最先到期的添进选项。 */
static void offer_first_to_expire(struct options* options) {
  uint64_t first = UINT64_MAX;
  for (struct thread* t = threads; t < threads + thread_count; t++) {
    if (!is_unlocked(t) || t->next.deadline == 0 || t->next.deadline > first)
      continue;
    if (t->next.deadline < first)
      options->count = 0;
    first = t->next.deadline;
    options->threads[options->count++] = t;
  }
}

/** 在只是等别人先走的线程里，把最该轮到的那个添进选项。 */
static void offer_most_patient(struct options* options) {
  long first = LONG_MAX;
  for (struct thread* t = threads; t < threads + thread_count; t++) {
    long turn = (long)t->next.patience * MAX_STEPS + t->waiting_since;
    if (is_unlocked(t) && t->next.patience != IMPATIENT && turn < first) {
      first = turn;
      options->threads[0] = t;
      options->count = 1;
    }
  }
}

/** 整个程序此刻的状态。各个线程的经历都相同，状态就相同。 */
static uint64_t fingerprint(void) {
  uint64_t hash = mix(now, is_ready(self) ? (uint64_t)self->id : MAX_THREADS);
  for (struct thread* t = threads; t < threads + thread_count; t++)
    hash = mix(hash, t->history + is_satisfied(t));
  return hash;
}

/** 眼前这个岔口是否要连选项一起记下。 */
static bool is_shown(void) {
  return trace_is_enabled() && search_depth() >= first_shown &&
         search_depth() <= last_shown;
}

/** 记下一个选项：选它是否算一次抢占。 */
static void trace_option(const struct thread* thread, bool costs, long value) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  trace_thread(thread, "option", (void*)(uintptr_t)costs, value, "");
}

/** 在岔口上做出选择，连同此刻的状态一起记下。只有一条路的，不算岔口。 */
static int take_fork(const char* question, int free, int count, int first_try) {
  bool shows = is_shown();
  if (shows && count > 1 && search_depth() == last_shown)
    last_step = outcome.steps + LINGERING_STEPS;
  int taken = count > 1 ? search_choose(free, count, first_try) : 0;
  if (shows) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    trace_thread(self, count > 1 ? "choice" : "forced", (void*)fingerprint(),
                 taken, question);
  return taken;
}

/** 从选项里选一个线程。question 说明选的是什么。 */
static struct thread* choose(const char* question, struct options* options,
                             int first_try) {
  if (is_shown()) {
    trace_positions();
    for (int i = 0; i < options->count; i++)
      trace_option(options->threads[i], i >= options->free,
                   is_ready(options->threads[i]));
  }
  int taken = take_fork(question, options->free, options->count, first_try);
  if (taken > 0 && options->threads[0] == self && is_ready(self))
    trace_thread(self, "preempted", self->next.object, 0, self->next.op);
  if (taken >= options->ready && options->threads[taken]->next.deadline != 0)
    trace_thread(options->threads[taken], "early", NULL, 0, "");
  return options->threads[taken];
}

/** 进程结束了。 */
_Noreturn void scheduler_end(void) {
  for (struct thread* t = threads; t < threads + thread_count; t++)
    outcome.is_cut_short |= is_standing_by(t);
  outcome.has_ended = true;
  trace("end", NULL, 0);
  finish();
}

/** 谁也走不动了。场景的主线程结束之后，别的线程可以还睡着，但不能卡在锁上。 */
static _Noreturn void come_to_rest(void) {
  for (struct thread* t = threads; t < threads + thread_count; t++)
    if (!t->finished && (rules.is_program || t->id == 0 || !is_unlocked(t)))
      fail("deadlock", NULL, 0, "");
  scheduler_end();
}

/** 列出接下来可以运行的线程。正在运行的排在最前，所以第一条路总是不换人。 */
static void list_options(struct options* options) {
  options->count = 0;
  if (is_ready(self))
    options->threads[options->count++] = self;
  offer(options, is_standing_by);
  bool is_anyone_ready = options->count > 0;
  if (options->count == 0)
    offer_first_to_expire(options);
  if (options->count == 0)
    offer_most_patient(options);

  options->ready = options->count;
  options->free = is_ready(self) && !self->next.is_polite ? 1 : options->count;
  if (is_anyone_ready) /* 不能指望虚假唤醒来解开死锁。 */
    offer(options, may_wake_early);
}

/** 选出下一个运行的线程。 */
static struct thread* choose_next(void) {
  static struct options options;

  list_options(&options);
  if (options.count == 0)
    come_to_rest();
  if (is_scripted)
    return options.threads[0];
  if (options.count == 1)
    return choose("run", &options, 0);
  if (is_pruning && !search_retraces(search_depth()) &&
      search_visited(fingerprint()))
    finish();
  return choose("run", &options,
                random_thread(options.threads, options.ready, options.count));
}

/** 调度点：声明下一步，等到轮到自己才返回。没等到 until 就醒来时返回 false。 */
bool scheduler_await(struct step step) {
  struct thread* me = self;

  me->next = step;
  me->waiting_since = ++outcome.steps;
  effort += 8 + thread_count;
  trace_mute(false);
  if (outcome.steps >= last_step)
    scheduler_end();
  if (outcome.steps >= rules.max_steps)
    fail(rules.is_program ? "long" : "endless", NULL, rules.max_steps, "");
  if (!me->finished && !is_ready(me))
    trace_thread(me, "blocked", step.object, 0, step.op);

  self = choose_next();
  if (self != me)
    fiber_switch(me->id, self->id);

  bool satisfied = is_satisfied(me);
  if (!satisfied && step.deadline > now)
    now = step.deadline;
  outcome.misfires += !satisfied && step.may_misfire;
  remember(satisfied);
  return satisfied;
}

/** 正在运行的线程要结束进程了。在那之前，别的线程可能还来得及走一阵。 */
void scheduler_linger(void) {
  int before = last_step;
  if (outcome.steps + LINGERING_STEPS < last_step)
    last_step = outcome.steps + LINGERING_STEPS;
  scheduler_await((struct step){.op = "quit", .is_polite = true});
  last_step = before;
}

/** 条件变量该唤醒哪个线程？每一个都要试。 */
struct thread* scheduler_pick(struct thread** candidates, int count) {
  static struct options options;
  if (is_scripted)
    return candidates[0];
  for (int i = 0; i < count; i++)
    options.threads[i] = candidates[i];
  options.free = options.ready = options.count = count;
  return choose("wake", &options, random_answer(count));
}

/** 关于 object 的一个是非题，两个答案都要试。costs 表示答“是”算一次抢占。 */
bool scheduler_decide(const char* question, const void* object, bool costs) {
  if (is_scripted)
    return false;
  if (is_shown()) {
    trace("about", object, 0);
    trace_option(self, false, false);
    trace_option(self, costs, true);
  }
  return take_fork(question, costs ? 1 : 2, 2, random_answer(2)) == 1;
}

/** 开始或结束不做选择的开场。 */
void scheduler_set_scripted(bool scripted) {
  is_scripted = scripted;
}

/** 创建一个线程。创建之前的事，都发生在它的第一步之前。 */
struct thread* scheduler_spawn(void* (*entry)(void*), void* argument) {
  if (thread_count == MAX_THREADS)
    fail("unsupported", NULL, 0, "超过 255 个线程");

  struct thread* t = &threads[thread_count];
  memset(t, 0, offsetof(struct thread, clock));
  t->clock.width = t->fenced.width = t->glimpsed.width = 0;
  t->id = thread_count++;
  t->entry = entry;
  t->argument = argument;
  t->next.op = "start";
  if (t != self) {
    clock_copy(&t->clock, &self->clock);
    clock_tick(self);
    remember((uint64_t)t->id);
    t->history = self->history;
  }
  clock_widen(&t->clock, thread_count);
  clock_tick(t);
  fiber_rewind(t->id);
  void* locals = locals_reset(t->id);
  if (locals != NULL)
    trace_thread(t, "locals", locals, 0, "");
  return t;
}

/** 重放时，把第 first 到 last 个岔口连选项一起记下，此后不久就结束。 */
void scheduler_show_forks(int first, int last) {
  first_shown = first;
  last_shown = last;
}

/** 以 entry 为主线程执行一次。 */
struct outcome scheduler_run(void* (*entry)(void*), void* argument,
                             bool may_prune) {
  outcome = (struct outcome){.failure = NULL};
  is_pruning = may_prune;
  is_scripted = false;
  last_step = INT_MAX;
  now = 1000000000;
  accesses = thread_count = 0;
  self = &threads[0];
  scheduler_spawn(entry, argument);
  fiber_switch(EXPLORER, 0);
  return outcome;
}
