/* 测试程序的入口。
 *
 *   test              运行全部测试，每条一个进程；卡住的由看门狗结束，接连卡住就停下
 *   test --fail-fast  同上，但遇到第一个失败就停下
 *   test 名字 [n]     就在本进程里运行一条，没有看门狗，方便用 gdb
 *
 * 看门狗的秒数可以用环境变量 TEST_TIMEOUT 调整。 */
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

static struct test* tests;
static struct test** tests_end = &tests;
static const char* program;

static const struct test* current;
static int current_n;
static struct sigaction segv_action;
static int hangs_in_a_row;

void register_test(struct test* test) {
  *tests_end = test;
  tests_end = &test->next;
}

/* cmocka 会接管段错误；还原它，ASan 和 gdb 才能指出出错的那一行。 */
static void run_current(void** state) {
  (void)state;
  sigaction(SIGSEGV, &segv_action, NULL);
  current->body(current_n);
}

static int run_here(const struct test* test, int n) {
  const struct CMUnitTest group[] = {
      {.name = test->name, .test_func = run_current}};
  current = test;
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

/* 在子进程里运行，它的标准错误记进 log。返回 wait 给出的状态。 */
static int run_isolated(const struct test* test, int n, FILE* log) {
  unsigned timeout = timeout_seconds();
  int status = -1;

  fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    dup2(fileno(log), STDOUT_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    alarm(timeout);
    exit(run_here(test, n) == 0 ? FINISHED : 1);
  }
  waitpid(child, &status, 0);
  return status;
}

static void explain_failure(const struct test* test, int n, int status,
                            FILE* log) {
  char line[1024];
  int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

  printf("  ✗ %s\n      %s:%d", test->promise, test->file, test->line);
  if (test->first != test->last)
    printf("，n = %d", n);
  if (signal_number == SIGALRM)
    printf("：卡住了，%u 秒还没结束", timeout_seconds());
  else if (signal_number != 0 && signal_number != SIGABRT)
    printf("：崩溃了（%s）", strsignal(signal_number));
  else if (status == 0)
    printf("：测试还没做完，进程就退出了");
  putchar('\n');

  rewind(log);
  while (fgets(line, sizeof(line), log) != NULL) {
    bool is_banner =
        strncmp(line, "[=====", 6) == 0 || strncmp(line, "[ RUN ", 6) == 0;
    if (!is_banner)
      printf("      %.*s\n", (int)strcspn(line, "\n"), line);
  }
  printf("      单独调试：gdb --args %s %s %d\n", program, test->name, n);
}

static bool keeps_promise(const struct test* test) {
  bool kept = true, hung = false;
  for (int n = test->first; n <= test->last && kept; n++) {
    FILE* log = tmpfile();
    if (log == NULL) {
      perror("无法创建临时文件");
      exit(2);
    }
    int status = run_isolated(test, n, log);
    kept = WIFEXITED(status) && WEXITSTATUS(status) == FINISHED;
    hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    if (!kept)
      explain_failure(test, n, status, log);
    fclose(log);
  }
  if (kept)
    printf("  ✓ %s\n", test->promise);
  hangs_in_a_row = hung ? hangs_in_a_row + 1 : 0;
  return kept;
}

static int run_all(bool fail_fast) {
  int passed = 0, failed = 0, skipped = 0;
  const char* file = "";

  for (struct test* test = tests; test && !(fail_fast && failed);
       test = test->next) {
    if (hangs_in_a_row == MAX_HANGS) {
      skipped++;
      continue;
    }
    if (strcmp(file, test->file) != 0)
      printf("%s\n", file = test->file);
    if (keeps_promise(test))
      passed++;
    else
      failed++;
  }
  if (skipped > 0)
    printf("\n接连 %d 条测试卡住，多半是同一个原因；剩下的 %d 条没有运行。\n",
           MAX_HANGS, skipped);
  printf("\n%d passed, %d failed\n", passed, failed);
  return skipped > 0 ? GAVE_UP : failed > 0;
}

static int run_named(const char* name, const char* n) {
  for (struct test* test = tests; test != NULL; test = test->next)
    if (strcmp(test->name, name) == 0)
      return run_here(test, n ? (int)strtol(n, NULL, 10) : test->first);

  fprintf(stderr, "没有名叫“%s”的测试。可选的有：\n", name);
  for (struct test* test = tests; test != NULL; test = test->next)
    fprintf(stderr, "  %-32s %s\n", test->name, test->promise);
  return 2;
}

int main(int argc, char** argv) {
  program = argv[0];
  unsetenv("UV_THREADPOOL_SIZE");
  setenv("CMOCKA_TEST_ABORT", "1",
         1); /* 别的线程里的断言也要报出文件和行号。 */

  if (argc == 1 || strcmp(argv[1], "--fail-fast") == 0)
    return run_all(argc > 1);
  return run_named(argv[1], argv[2]);
}
