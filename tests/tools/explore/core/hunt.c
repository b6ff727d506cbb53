/**
 * @file
 * @brief 反复执行被测代码，直到找到错误、走完所有的路，或者用完预算。
 *
 * 进展每秒报告一次，最后再报告一次，每次是一行 JSON。
 */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include <hunt.h>
#include <model.h>

enum {
  ENOUGH_FAILURES = 300, /**< 出错的交错找到这么多种，就不再找更短的 */
  POLISH_EFFORT = 30000000, /**< 找更短的，最多再花这么多工作量 */
  RESET_EFFORT = 100,       /**< 开始一次执行的工作量 */
  TICKS_PER_SECOND = 4,     /**< 每用掉一秒 CPU，看几次表 */
};

struct hunt hunt;

/** 至今的收获。 */
static struct findings {
  const char* verdict; /**< 最值得讲的失败的种类；没有就是 NULL */
  long tedium;         /**< 它有多难讲 */
  const void* object;  /**< 它和哪个地址有关 */
  long long_runs;      /**< 没走完的执行有几次 */
  long failures;       /**< 确实出错的执行有几次 */
  long runs;           /**< 执行了几次 */
  long endings;        /**< 其中顺利走到头的有几次 */
  int preemptions;     /**< 正在搜抢占几次的交错 */
  int thread_count;    /**< 一次执行里最多有几个线程 */
  bool is_cut_short;   /**< 见 outcome.is_cut_short */
  bool is_exhausted;   /**< 所有的路都走完了 */
  const void* stuck[MAX_FRAMES + 1]; /**< 没走完的执行停在哪里，以 NULL 结束 */
} found;

static struct choices best_choices; /**< verdict 的那种交错 */
static double started;              /**< 开始的时刻，单位是秒 */
static volatile sig_atomic_t ticks; /**< 这次执行期间看过几次表 */
static volatile sig_atomic_t is_inside; /**< 正在执行被测代码 */
static volatile sig_atomic_t has_hung; /**< 有一次执行是靠看表才停下的 */

/** 开始以来过了几秒。 */
static double seconds_used(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)nanoseconds(&time) / 1e9 - started;
}

/** 被测代码崩溃了。程序的栈也许本来更大，或者经过优化用得更少，所以用完了不算它的错。 */
static void on_crash(int number, siginfo_t* info, void* context) {
  (void)context;
  if (!is_inside)
    _Exit(EXIT_FAILURE);
  if (number == SIGFPE)
    fail("crash", NULL, 0, "除以了零");
  if (number != SIGSEGV && number != SIGBUS)
    fail("crash", NULL, 0, "异常终止了");
  if (memory_stack_owner(info->si_addr) != self->id)
    fail("crash", NULL, 0, "用了无效的指针");
  if (rules.is_program)
    fail("unsupported", NULL, 0, "超过 8 MB 的栈（也可能是递归停不下来）");
  fail("crash", NULL, 0, "把栈用完了");
}

/** 看表。场景的一次执行只要几微秒，过了一秒就是陷在连内存都不碰的循环里。 */
static void on_tick(int unused) {
  (void)unused;
  if (!is_inside || ++ticks <= TICKS_PER_SECOND)
    return;
  has_hung = !rules.is_program || seconds_used() > (double)hunt.seconds;
  if (has_hung)
    fail(rules.is_program ? "long" : "spin", NULL, 0, "");
}

/** 接住崩溃，并且定时看表。 */
static void catch_signals(void) {
  static char stack[1 << 18];
  const struct timeval tick = {0, 1000000 / TICKS_PER_SECOND};
  const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  const int flags = SA_ONSTACK | SA_NODEFER | SA_RESTART;
  const struct sigaction crash = {.sa_sigaction = on_crash,
                                  .sa_flags = flags | SA_SIGINFO};

  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
  for (size_t i = 0; i < sizeof(crashes) / sizeof(*crashes); i++)
    sigaction(crashes[i], &crash, NULL);
  sigaction(SIGVTALRM,
            &(struct sigaction){.sa_handler = on_tick, .sa_flags = flags},
            NULL);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL);
}

/** 为反复执行做好准备。 */
void hunt_setup(void) {
  memory_setup();
  locals_setup();
  race_setup();
  fiber_setup(model_live);
  catch_signals();
  started = seconds_used();
}

/** 把一切恢复原状，执行一次。 */
static struct outcome run_once(bool may_prune) {
  memory_reset();
  shadow_reset();
  race_rewind();
  idle_reset();
  model_reset();
  files_reset();
  process_reset();
  effort += RESET_EFFORT;
  ticks = 0;
  is_inside = true;
  struct outcome outcome = scheduler_run(hunt.main, hunt.arguments, may_prune);
  is_inside = false;
  return outcome;
}

/** 失败的分量，确实的错误是 0。别的几种都不说明有错，所以还要接着找。 */
static int rank_of_failure(const char* failure) {
  static const char* const doubts[] = {"unknown", "unsupported", "input",
                                       "status", "long"};
  for (int i = 0; i < (int)(sizeof(doubts) / sizeof(*doubts)); i++)
    if (strcmp(failure, doubts[i]) == 0)
      return i + 1;
  return 0;
}

/** 经过越短越好。最好不靠虚假唤醒；最好看得见后果，而不只是数据竞争。 */
static long tedium(struct outcome outcome) {
  long flaws = outcome.misfires + (strcmp(outcome.failure, "race") == 0);
  return ((long)rank_of_failure(outcome.failure) << 40) + MAX_STEPS * flaws +
         outcome.steps + 4L * search_preemptions();
}

/** 记下刚才那次失败，如果它比先前的都值得讲。 */
static void consider(struct outcome outcome) {
  found.long_runs += strcmp(outcome.failure, "long") == 0;
  if (rank_of_failure(outcome.failure) == 0) {
    if (found.failures == 0 && effort + POLISH_EFFORT < hunt.effort)
      hunt.effort = effort + POLISH_EFFORT;
    found.failures +=
        strcmp(outcome.failure, "endless") == 0 ? ENOUGH_FAILURES : 1;
  }
  if (found.verdict != NULL && tedium(outcome) >= found.tedium)
    return;
  found.verdict = outcome.failure;
  found.object = outcome.object;
  found.tedium = tedium(outcome);
  search_describe(&best_choices);
  for (int i = 0; i <= top_frame(self); i++)
    found.stuck[i] =
        i < top_frame(self) ? self->frames[top_frame(self) - i] : NULL;
}

/** 报告收获。 */
static void report(bool is_final) {
  const char* verdict = found.is_exhausted ? "ok" : "budget";
  printf("{\"verdict\": \"%s\", \"address\": %ld, \"preemptions\": %d, ",
         found.verdict != NULL ? found.verdict : verdict, (long)found.object,
         found.preemptions);
  printf("\"runs\": %ld, \"endings\": %ld, \"long_runs\": %ld, ", found.runs,
         found.endings, found.long_runs);
  printf("\"threads\": %d, \"is_cut_short\": %d, \"is_exhausted\": %d, ",
         found.thread_count, found.is_cut_short, found.is_exhausted);
  printf("\"stack\": [");
  for (int i = 0; found.stuck[i] != NULL; i++)
    printf(i == 0 ? "%ld" : ",%ld", (long)found.stuck[i]);
  printf("], \"choices\": [");
  for (int i = 0; is_final && i < best_choices.count; i++)
    printf(i == 0 ? "%d" : ",%d", best_choices.taken[i]);
  printf("]}\n");
  fflush(stdout);
}

/** 执行一次，记下收获。还该继续就返回 true。 */
static bool try_once(bool may_prune) {
  static double next_report = 1;
  struct outcome outcome = run_once(may_prune);
  found.runs++;
  found.endings += outcome.has_ended;
  found.is_cut_short |= outcome.is_cut_short;
  if (thread_count > found.thread_count)
    found.thread_count = thread_count;
  if (outcome.failure != NULL)
    consider(outcome);

  double seconds = seconds_used();
  if (seconds > next_report) {
    next_report = seconds + 1;
    report(false);
  }
  return !has_hung && found.failures < ENOUGH_FAILURES &&
         found.runs < hunt.runs && effort < hunt.effort &&
         seconds < (double)hunt.seconds;
}

/** 搜索抢占不超过这么多次的所有交错。搜完了就返回 true。 */
static bool search_up_to(int preemptions) {
  bool may_go_on = true;
  search_start(found.preemptions = preemptions);
  while (may_go_on) {
    may_go_on = try_once(true);
    if (rules.is_program && found.failures > 0 &&
        found.tedium < rules.max_steps)
      rules.max_steps = (int)found.tedium; /* 更长的，不必再走完。 */
    if (!search_backtrack())
      return !has_hung;
  }
  return false;
}

/** 抢占次数从少到多地搜索。 */
void hunt_systematically(void) {
  for (int n = 0; search_up_to(n) && found.failures == 0; n++) {
    found.is_exhausted = n == hunt.preemptions;
    if (found.is_exhausted)
      break;
  }
  report(true);
}

/** 随机地试。 */
void hunt_randomly(void) {
  do
    random_start((uint64_t)(hunt.seed << 32) + (uint64_t)found.runs);
  while (try_once(false));
  report(true);
}

/** 重放一种交错。先走一遍不记录的，才知道哪些读写可以略去。 */
void hunt_replay(const struct choices* choices) {
  search_follow(choices);
  run_once(false);
  search_follow(choices);
  trace_enable(accesses);
  run_once(false);
}
