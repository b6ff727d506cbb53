/**
 * @file
 * @brief 探索器的入口，由 report/explorer.py 调用。
 *
 *     explorer                             列出场景
 *     explorer 命令 序号                   探索一个场景
 *     explorer 命令 main 输入 参数…        探索程序
 *
 * 命令是 search、random 或 replay。其余的设置都是整数，来自标准输入，见 read_settings。
 */
#include <stdlib.h>
#include <string.h>

#include <explore.h>
#include <hunt.h>
#include <model.h>

/* 所有场景。程序里没有。 */
__attribute__((weak)) extern const struct scenario __start_scenarios[],
    __stop_scenarios[];

static const struct scenario* scenario; /**< 要探索的场景 */
static struct choices replayed;         /**< 要重放的交错 */

/** 场景的主线程。 */
static void* scenario_main(void* unused) {
  scenario->run();
  return unused;
}

/** 选定场景。 */
static void choose_scenario(const char* index) {
  char workers[16];
  scenario = &__start_scenarios[strtol(index, NULL, 10)];
  snprintf(workers, sizeof(workers), "%d", scenario->workers);
  setenv("UV_THREADPOOL_SIZE", workers, true);
  hunt.main = scenario_main;
}

/** 从标准输入读一个整数。 */
static long read_number(void) {
  long number = 0;
  if (scanf("%ld", &number) != 1)
    exit(EXIT_FAILURE);
  return number;
}

/** 读入各项设置。 */
static void read_settings(void) {
  hunt.preemptions = read_number();
  hunt.seed = read_number();
  hunt.runs = read_number();
  hunt.effort = read_number();
  hunt.seconds = read_number();
  rules.max_steps = (int)read_number();
  rules.seeks_overwrites = read_number();
  int first_shown = (int)read_number();
  scheduler_show_forks(first_shown, (int)read_number());
  for (long count = read_number(); count > 0; count--)
    race_tolerate((uintptr_t)read_number());
  replayed.count = (int)read_number();
  for (int i = 0; i < replayed.count; i++)
    replayed.taken[i] = (int)read_number();
}

/** 入口。 */
int main(int argc, char** argv) {
  if (argc < 3) {
    for (const struct scenario* s = __start_scenarios; s < __stop_scenarios;
         s++)
      printf("%s\t%s\t%d\t%s\n", s->file, s->name, s->workers, s->summary);
    return 0;
  }

  rules.is_program = strcmp(argv[2], "main") == 0;
  if (rules.is_program) {
    rules.input = argv[3];
    hunt.main = process_main;
    hunt.arguments = argv + 4;
  } else {
    rules.input = "";
    choose_scenario(argv[2]);
  }
  read_settings();
  hunt_setup();
  if (strcmp(argv[1], "search") == 0)
    hunt_systematically();
  else if (strcmp(argv[1], "random") == 0)
    hunt_randomly();
  else
    hunt_replay(&replayed);
  return 0;
}
