/**
 * @file
 * @brief 探索器的入口，由 report/ 里的程序调用。
 *
 *     explorer                                     列出场景
 *     explorer search 序号 抢占次数 预算 [地址…]    搜索
 *     explorer replay 序号 选择 [地址…]             重放一种交错
 *
 * 地址是已知有竞争的那些，见 race_tolerate。
 */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include <explore.h>
#include <model.h>

/** 出错的交错找到这么多种，就不再找更短的。 */
#define ENOUGH_FAILURES 300

extern const struct scenario scenarios[] __asm__(
    "__start_scenarios"); /**< 所有场景 */
extern const struct scenario scenarios_end[] __asm__(
    "__stop_scenarios"); /**< 它们的末尾 */

static const struct scenario* scenario; /**< 要探索的场景 */
static char* initial_globals; /**< 被测代码的全局变量的初值 */
static volatile sig_atomic_t is_stuck; /**< 上次看表以来，没有开始过新的执行 */
static volatile sig_atomic_t has_hung; /**< 有一次执行是靠看表才停下的 */

/** 被测代码崩溃了，或者陷在一个连内存都不碰的循环里。 */
static void on_signal(int number) {
  if (number != SIGVTALRM)
    fail("crash", NULL, 0, "用了无效的指针");
  has_hung = is_stuck;
  if (has_hung)
    fail("spin", NULL, 0, "");
  is_stuck = true;
}

/** 接住崩溃，并且每用掉一秒 CPU 就看一次表。 */
static void catch_signals(void) {
  static char stack[1 << 16];
  const struct sigaction action = {
      .sa_handler = on_signal,
      .sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART};
  const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGVTALRM};

  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
  for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
    sigaction(numbers[i], &action, NULL);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){{1, 0}, {1, 0}}, NULL);
}

/** 场景的主线程。 */
static void* main_thread(void* unused) {
  scenario->run();
  return unused;
}

/** 把一切恢复原状，执行一次。 */
static struct outcome run_once(bool may_prune) {
  memcpy(subject_start, initial_globals, (size_t)(subject_end - subject_start));
  shadow_reset();
  model_reset();
  is_stuck = false;
  return scheduler_run(main_thread, may_prune);
}

/** 故事越短越好。最好不靠虚假唤醒；最好看得见后果，而不只是数据竞争。 */
static int tedium(struct outcome outcome) {
  bool is_race = strcmp(outcome.failure, "race") == 0;
  return outcome.steps + MAX_STEPS * (outcome.misfires + is_race);
}

/** 抢占次数从少到多地搜索。打印结论、执行的次数、抢占次数，以及最短的出错交错。 */
static void search(int max_preemptions, long budget) {
  static char choices[MAX_FORKS + 1];
  const char* verdict = "ok";
  int best = INT_MAX, failures = 0, preemptions = -1;
  long runs = 0;

  while (failures == 0 && runs <= budget && preemptions < max_preemptions) {
    search_start(++preemptions);
    do {
      struct outcome outcome = run_once(true);
      runs++;
      if (outcome.failure != NULL && tedium(outcome) < best) {
        best = tedium(outcome);
        verdict = outcome.failure;
        search_describe(choices);
      }
      if (outcome.failure != NULL)
        failures +=
            has_hung || outcome.steps >= MAX_STEPS ? ENOUGH_FAILURES : 1;
    } while (failures < ENOUGH_FAILURES && runs <= budget &&
             search_backtrack());
  }
  if (failures == 0 && runs > budget)
    verdict = "budget";
  printf("%s\t%ld\t%d\t%s\n", verdict, runs, preemptions, choices);
}

/** 选定场景，并为反复执行做好准备。 */
static void load_scenario(const struct scenario* chosen, char** addresses) {
  size_t size = (size_t)(subject_end - subject_start);
  char workers[16];

  scenario = chosen;
  snprintf(workers, sizeof(workers), "%d", scenario->workers);
  setenv("UV_THREADPOOL_SIZE", workers, true);
  initial_globals = memcpy(malloc(size), subject_start, size);
  for (; *addresses != NULL; addresses++)
    race_tolerate(strtoul(*addresses, NULL, 10));
  scheduler_setup();
  catch_signals();
}

/** 入口。 */
int main(int argc, char** argv) {
  if (argc >= 5 && strcmp(argv[1], "search") == 0) {
    load_scenario(&scenarios[strtol(argv[2], NULL, 10)], argv + 5);
    search((int)strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10));
  } else if (argc >= 4 && strcmp(argv[1], "replay") == 0) {
    load_scenario(&scenarios[strtol(argv[2], NULL, 10)], argv + 4);
    search_follow(argv[3]);
    trace_enable();
    run_once(false);
  } else {
    for (const struct scenario* s = scenarios; s < scenarios_end; s++)
      printf("%s\t%s\t%d\t%s\n", s->file, s->name, s->workers, s->summary);
  }
  return 0;
}
