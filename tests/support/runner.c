/* 测试程序的入口。
 *
 *   test 名字 [n]     就在本进程里运行一条，没有看门狗，方便用 gdb
 *   test [选项…]      运行全部测试，每条一个进程；卡住的由看门狗结束，接连卡住就停下
 *
 *   --fail-fast       遇到第一个失败就停下
 *   --brief           只显示失败的
 *   --only 名字       只运行这一条
 *   --skip 名字       不运行这一条；可以写几次
 *   --results 文件    把结果写成数据，给别的工具读；格式见 record
 *
 * 看门狗的秒数可以用环境变量 TEST_TIMEOUT 调整。 */
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <runner.h>

enum { DEFAULT_TIMEOUT = 10 };
/* 接连这么多条卡住，就不再往下等，以 GAVE_UP 退出。tally.sh 也认这个退出码。 */
enum { MAX_HANGS = 3, GAVE_UP = 3 };
/* 子进程做完测试时的退出码。不用 0：被测的代码半路调用 exit(0)，不能算通过。 */
enum { FINISHED = 42 };

/* 一条测试的结局。expect 不成立是 UNMET；cmocka 的断言不成立是 ABORTED。 */
enum ending { PASSED, SKIPPED, UNMET, ABORTED, CRASHED, HUNG, EXITED };
static const char* const ending_names[] = {
    "passed", "skipped", "unmet", "aborted", "crashed", "hung", "exited"};

struct run {
  const struct test* test;
  int n;
  int status; /* wait 给出的状态 */
  enum ending ending;
  FILE* log; /* 它的标准输出和标准错误 */
};

static struct test* tests;
static struct test** tests_end = &tests;

static struct {
  bool fail_fast, brief;
  const struct test* only;
  FILE* results;
} options;

const struct test* current_test;
static int current_n;
static struct sigaction segv_action;

void register_test(struct test* test) {
  *tests_end = test;
  tests_end = &test->next;
}

static struct test* test_named(const char* name) {
  for (struct test* test = tests; test != NULL; test = test->next)
    if (strcmp(test->name, name) == 0)
      return test;

  fprintf(stderr, "没有名叫“%s”的测试。可选的有：\n", name);
  for (struct test* test = tests; test != NULL; test = test->next)
    fprintf(stderr, "  %-32s %s\n", test->name, test->promise);
  exit(2);
}

static FILE* opened(FILE* file, const char* name) {
  if (file == NULL) {
    fprintf(stderr, "无法创建%s：%s\n", name, strerror(errno));
    exit(2);
  }
  return file;
}

/* ---- 运行一条 ---- */

/* cmocka 会接管段错误；还原它，ASan 和 gdb 才能指出出错的那一行。 */
static void run_current(void** state) {
  (void)state;
  sigaction(SIGSEGV, &segv_action, NULL);
  current_test->body(current_n);
}

static int run_here(const struct test* test, int n) {
  const struct CMUnitTest group[] = {
      {.name = test->name, .test_func = run_current}};
  current_test = test;
  current_n = n;
  sigaction(SIGSEGV, NULL, &segv_action);
  return cmocka_run_group_tests(group, NULL, NULL);
}

static unsigned timeout_seconds(void) {
  const char* text = getenv("TEST_TIMEOUT");
  char* end;
  if (text == NULL || *text == '\0')
    return DEFAULT_TIMEOUT;
  long seconds = strtol(text, &end, 10);
  if (seconds <= 0 || *end != '\0') {
    fprintf(stderr, "TEST_TIMEOUT 应当是正整数秒，而不是“%s”。\n", text);
    exit(2);
  }
  return (unsigned)seconds;
}

static enum ending ending_of(int status) {
  if (WIFEXITED(status))
    return WEXITSTATUS(status) == FINISHED ? PASSED : EXITED;
  switch (WTERMSIG(status)) {
    case SIGTRAP:
      return UNMET;
    case SIGABRT:
      return ABORTED;
    case SIGALRM:
      return HUNG;
    default:
      return CRASHED;
  }
}

/* 在子进程里运行。调用者要关闭结果里的 log。 */
static struct run run_isolated(const struct test* test, int n) {
  struct run run = {.test = test, .n = n, .log = opened(tmpfile(), "临时文件")};
  unsigned timeout = timeout_seconds();

  fflush(NULL);
  pid_t child = fork();
  if (child == 0) {
    dup2(fileno(run.log), STDOUT_FILENO);
    dup2(fileno(run.log), STDERR_FILENO);
    alarm(timeout);
    exit(run_here(test, n) == 0 ? FINISHED : 1);
  }
  waitpid(child, &run.status, 0);
  run.ending = ending_of(run.status);
  return run;
}

/* 依次运行各个 n，返回第一次失败的，或者最后一次。 */
static struct run run_each(const struct test* test) {
  struct run run = run_isolated(test, test->first);
  while (run.ending == PASSED && run.n < test->last) {
    fclose(run.log);
    run = run_isolated(test, run.n + 1);
  }
  return run;
}

/* ---- 报告 ---- */

static void explain_failure(const struct run* run) {
  const struct test* test = run->test;
  char line[1024];

  printf("  ✗ %s\n      %s:%d", test->promise, test->file, test->line);
  if (test->first != test->last)
    printf("，n = %d", run->n);
  if (run->ending == HUNG)
    printf("：卡住了，%u 秒还没结束", timeout_seconds());
  else if (run->ending == CRASHED)
    printf("：崩溃了（%s）", strsignal(WTERMSIG(run->status)));
  else if (run->ending == EXITED)
    printf("：测试还没做完，进程就退出了");
  putchar('\n');

  rewind(run->log);
  while (fgets(line, sizeof(line), run->log) != NULL) {
    bool is_banner =
        strncmp(line, "[=====", 6) == 0 || strncmp(line, "[ RUN ", 6) == 0;
    if (!is_banner)
      printf("      %.*s\n", (int)strcspn(line, "\n"), line);
  }
  printf("      单独调试：gdb --args %s %s %d\n", program_invocation_name,
         test->name, run->n);
}

static void show(const struct run* run) {
  static const char* file = "";

  if (!options.brief && strcmp(file, run->test->file) != 0)
    printf("%s\n", file = run->test->file);
  if (run->ending != PASSED)
    explain_failure(run);
  else if (!options.brief)
    printf("  ✓ %s\n", run->test->promise);
}

/* 一条测试一行，用制表符隔开：结局、名字、n、文件、行号、承诺、输出。
 * 输出里的控制字符和百分号写成 %XX。Python 的工具用 tests/tools/runner.py 来读。 */
static void record(const struct run* run) {
  const struct test* test = run->test;
  FILE* out = options.results;
  if (out == NULL)
    return;

  fprintf(out, "%s\t%s\t%d\t%s\t%d\t%s\t", ending_names[run->ending],
          test->name, run->n, test->file, test->line, test->promise);
  if (run->ending != PASSED && run->ending != SKIPPED) {
    rewind(run->log);
    for (int c; (c = getc(run->log)) != EOF;)
      fprintf(out, c < ' ' || c == '%' ? "%%%02X" : "%c", c);
  }
  putc('\n', out);
}

/* ---- 运行全部 ---- */

static enum ending run_and_report(const struct test* test) {
  struct run run = run_each(test);
  show(&run);
  record(&run);
  fclose(run.log);
  return run.ending;
}

static int run_all(void) {
  int passed = 0, failed = 0, abandoned = 0, hangs_in_a_row = 0;

  for (const struct test* test = tests; test != NULL; test = test->next) {
    if (options.only != NULL && test != options.only)
      continue;
    if (test->is_skipped) {
      record(&(struct run){.test = test, .ending = SKIPPED});
    } else if (hangs_in_a_row == MAX_HANGS) {
      abandoned++;
    } else if (failed == 0 || !options.fail_fast) {
      enum ending ending = run_and_report(test);
      passed += ending == PASSED;
      failed += ending != PASSED;
      hangs_in_a_row = ending == HUNG ? hangs_in_a_row + 1 : 0;
    }
  }
  if (abandoned > 0)
    printf("\n接连 %d 条测试卡住，多半是同一个原因；剩下的 %d 条没有运行。\n",
           MAX_HANGS, abandoned);
  if (!options.brief)
    printf("\n%d passed, %d failed\n", passed, failed);
  return abandoned > 0 ? GAVE_UP : failed > 0;
}

static void read_options(int argc, char** argv) {
  static const struct option known[] = {
      {"fail-fast", no_argument, NULL, 'f'},
      {"brief", no_argument, NULL, 'b'},
      {"only", required_argument, NULL, 'o'},
      {"skip", required_argument, NULL, 's'},
      {"results", required_argument, NULL, 'r'},
      {0}};

  for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
    if (option == 'f')
      options.fail_fast = true;
    else if (option == 'b')
      options.brief = true;
    else if (option == 'o')
      options.only = test_named(optarg);
    else if (option == 's')
      test_named(optarg)->is_skipped = true;
    else if (option == 'r')
      options.results = opened(fopen(optarg, "we"), optarg);
    else
      exit(2);
  }
}

int main(int argc, char** argv) {
  unsetenv("UV_THREADPOOL_SIZE");
  /* 别的线程里的断言也要报出文件和行号。 */
  setenv("CMOCKA_TEST_ABORT", "1", 1);

  read_options(argc, argv);
  if (optind == argc)
    return run_all();
  const struct test* test = test_named(argv[optind]);
  const char* n = argv[optind + 1];
  return run_here(test, n != NULL ? (int)strtol(n, NULL, 10) : test->first);
}
