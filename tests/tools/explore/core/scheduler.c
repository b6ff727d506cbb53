/**
 * @file
 * @brief 调度器：在每个调度点上决定接下来轮到哪个线程。
 *
 * 任何时刻只有一个线程在运行。它走不动了，换谁都不花代价；它还能走却被换下，就是一次抢占。
 * 虚假唤醒，以及别人还能走时就先超时，也各算一次抢占。
 */
#include <stdlib.h>

#include <core.h>

/** 一个岔口上可以选的线程。 */
struct options {
  struct thread* threads[MAX_THREADS]; /**< 不花代价的排在前面 */
  int count;                           /**< 一共几个 */
};

static struct outcome outcome; /**< 这次执行的结局 */
static bool is_pruning;        /**< 走到到过的状态就提前结束 */
static bool is_scripted; /**< 开场期间不做选择，总走第一条路 */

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
  trace_mute(false);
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
  return t->next.until == NULL || *t->next.until != 0;
}

/** 线程现在就能走。 */
static bool is_ready(const struct thread* t) {
  bool is_overdue = t->next.deadline != 0 && t->next.deadline <= now;
  return is_unlocked(t) && (is_satisfied(t) || is_overdue);
}

/** 线程等的事没有发生，但它可能提前醒来。 */
static bool may_wake_early(const struct thread* t) {
  return is_unlocked(t) && !is_ready(t) &&
         (t->next.may_misfire || t->next.deadline != 0);
}

/** 在限时等待的线程里，它最先到期。 */
static bool expires_first(const struct thread* t) {
  for (struct thread* other = threads; other < threads + thread_count; other++)
    if (is_unlocked(other) && other->next.deadline != 0 &&
        other->next.deadline < t->next.deadline)
      return false;
  return is_unlocked(t) && t->next.deadline != 0;
}

/** 线程只是在等别人先走。 */
static bool is_patient(const struct thread* t) {
  return is_unlocked(t) && t->next.is_patient;
}

/** 把符合条件的线程添进选项。正在运行的排在最前，所以第一条路总是不换人。 */
static void offer(struct options* options, bool (*fits)(const struct thread*)) {
  if (fits(self))
    options->threads[options->count++] = self;
  for (struct thread* t = threads; t < threads + thread_count; t++)
    if (t != self && fits(t))
      options->threads[options->count++] = t;
}

/** 从 count 个线程里选一个，前 free 个不花代价。question 说明选的是什么。 */
static struct thread* choose(const char* question, struct thread** candidates,
                             int free, int count) {
  if (count == 1 || is_scripted)
    return candidates[0];

  trace_positions();
  for (int i = 0; i < count; i++)
    trace_thread(candidates[i], "option", NULL, is_ready(candidates[i]), "");
  int taken = search_choose(free, count);
  trace_thread(self, "choice", NULL, taken, question);
  if (taken >= free && is_ready(self))
    trace_thread(self, "preempted", self->next.object, 0, self->next.op);
  return candidates[taken];
}

/** 整个程序此刻的状态。各个线程的经历都相同，状态就相同。 */
static uint64_t fingerprint(void) {
  uint64_t hash = mix(now, is_ready(self) ? (uint64_t)self->id : MAX_THREADS);
  for (struct thread* t = threads; t < threads + thread_count; t++)
    hash = mix(hash, t->history);
  return hash;
}

/** 谁也走不动了。主线程已经结束，又没有人卡在锁上，才算正常。 */
static _Noreturn void come_to_rest(void) {
  for (struct thread* t = threads; t < threads + thread_count; t++)
    if (!t->finished && (t->id == 0 || !is_unlocked(t)))
      fail("deadlock", NULL, 0, "");
  trace("end", NULL, 0);
  finish();
}

/** 选出下一个运行的线程。 */
static struct thread* choose_next(void) {
  struct options options = {.count = 0};

  offer(&options, is_ready);
  int free = is_ready(self) ? 1 : options.count;
  if (options.count > 0) {
    offer(&options, may_wake_early);
  } else { /* 不能指望虚假唤醒来解开死锁。 */
    offer(&options, expires_first);
    if (options.count == 0)
      offer(&options, is_patient);
    free = options.count;
  }

  if (options.count == 0)
    come_to_rest();
  if (is_pruning && !is_scripted && options.count > 1 &&
      search_visited(fingerprint()))
    finish();
  return choose("run", options.threads, free, options.count);
}

/** 调度点：声明下一步，等到轮到自己才返回。没等到 until 就醒来时返回 false。 */
bool scheduler_await(struct step step) {
  struct thread* me = self;

  me->next = step;
  trace_mute(false);
  if (++outcome.steps >= MAX_STEPS)
    fail("endless", NULL, MAX_STEPS, "");
  if (!me->finished && !is_ready(me))
    trace_thread(me, "blocked", step.object, 0, step.op);

  self = choose_next();
  if (self != me)
    fiber_switch(me->id, self->id);

  bool satisfied = is_satisfied(me);
  if (!satisfied && step.deadline > now)
    now = step.deadline;
  outcome.misfires += !satisfied && step.may_misfire;
  me->history = mix(me->history, satisfied);
  return satisfied;
}

/** 条件变量该唤醒哪个线程？每一个都要试。 */
struct thread* scheduler_pick(struct thread** candidates, int count) {
  return choose("wake", candidates, count, count);
}

/** 关于 object 的一个是非题，两个答案都要试。costs 表示答“是”算一次抢占。 */
bool scheduler_decide(const char* question, const void* object, bool costs) {
  if (is_scripted)
    return false;
  for (int answer = 0; answer < 2; answer++)
    trace("option", object, answer);
  int answer = search_choose(costs ? 1 : 2, 2);
  trace_thread(self, "choice", NULL, answer, question);
  return answer == 1;
}

/** 开始或结束不做选择的开场。 */
void scheduler_set_scripted(bool scripted) {
  is_scripted = scripted;
}

/** 创建一个线程。创建之前的事，都发生在它的第一步之前。 */
struct thread* scheduler_spawn(void* (*entry)(void*), void* argument) {
  if (thread_count == MAX_THREADS)
    fail("unsupported", NULL, 0, "这么多线程");

  struct thread* t = &threads[thread_count];
  *t = (struct thread){.id = thread_count++,
                       .entry = entry,
                       .argument = argument,
                       .next.op = "start"};
  if (t != self) {
    t->clock = self->clock;
    t->history = self->history = mix(self->history, (uint64_t)t->id);
    self->clock.of[self->id]++;
  }
  t->clock.of[t->id] = 1;
  fiber_rewind(t->id);
  return t;
}

/** 每个线程的一生。 */
static void live(void) {
  self->history = mix(self->history, 0);
  self->argument = self->entry(self->argument);
  self->finished = true;
  trace("exit", NULL, 0);
  if (self->locks_held > 0 && self->id != 0)
    fail("abandoned", NULL, 0, "");
  scheduler_await((struct step){.op = "exit"});
}

/** 在第一次执行之前调用一次。 */
void scheduler_setup(void) {
  fiber_setup(live);
}

/** 以 entry 为主线程执行一次。 */
struct outcome scheduler_run(void* (*entry)(void*), bool may_prune) {
  outcome = (struct outcome){.failure = NULL};
  is_pruning = may_prune;
  is_scripted = false;
  now = 1000000000;
  thread_count = 0;
  self = &threads[0];
  scheduler_spawn(entry, NULL);
  fiber_switch(EXPLORER, 0);
  return outcome;
}
