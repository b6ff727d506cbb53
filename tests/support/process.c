#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <process.h>
#include <runner.h>

void set_pool_size(int size) {
  char text[16];
  snprintf(text, sizeof(text), "%d", size);
  setenv("UV_THREADPOOL_SIZE", text, 1);
}

/* 线程随时可能退出，所以读不到也不算错。 */
static bool names_worker(const char* path) {
  char name[32];
  FILE* file = fopen(path, "r");
  if (file == NULL)
    return false;
  bool matches =
      fgets(name, sizeof(name), file) && strcmp(name, "libuv-worker\n") == 0;
  fclose(file);
  return matches;
}

static int list_workers(void) {
  glob_t threads;
  int count = 0;

  assert_ok(glob("/proc/self/task/*/comm", 0, NULL, &threads));
  for (size_t i = 0; i < threads.gl_pathc; i++)
    count += names_worker(threads.gl_pathv[i]);
  globfree(&threads);
  return count;
}

/* 这个目录的链接数随线程数增减。 */
static nlink_t task_links(void) {
  struct stat status;
  assert_ok(stat("/proc/self/task", &status));
  return status.st_nlink;
}

/* 列目录时若有线程退出，内核可能跳过别的线程，这时要重数。 */
int count_workers(void) {
  for (;;) {
    nlink_t before = task_links();
    int count = list_workers();
    if (task_links() == before)
      return count;
  }
}

int count_descriptors(void) {
  glob_t descriptors;

  assert_ok(glob("/proc/self/fd/*", 0, NULL, &descriptors));
  int count = (int)descriptors.gl_pathc;
  globfree(&descriptors);
  return count;
}

const char* stderr_of(void (*action)(void)) {
  static char text[4096];
  FILE* capture = tmpfile();
  int original = dup(STDERR_FILENO);

  assert_non_null(capture);
  dup2(fileno(capture), STDERR_FILENO);
  action();
  dup2(original, STDERR_FILENO);
  close(original);

  rewind(capture);
  text[fread(text, 1, sizeof(text) - 1, capture)] = '\0';
  fclose(capture);
  return text;
}

int in_child(void (*body)(void)) {
  int status = -1;

  fflush(NULL);
  pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* 看门狗结束父进程时，不留下孤儿。 */
    body();
    _exit(0);
  }
  assert_int_equal(waitpid(child, &status, 0), child);
  return status;
}

static void (*doomed_body)(void);
static int doomed_status;

static void run_doomed(void) {
  doomed_status = in_child(doomed_body);
}

void assert_aborts(void (*body)(void), const char* words) {
  doomed_body = body;
  const char* last_words = stderr_of(run_doomed);
  assert_true(WIFSIGNALED(doomed_status) && WTERMSIG(doomed_status) == SIGABRT);
  assert_non_null(strstr(last_words, words));
}

static void ignore(int signal_number) {
  (void)signal_number;
}

void interrupt(pthread_t thread) {
  const struct sigaction action = {.sa_handler = ignore};
  assert_ok(sigaction(SIGUSR2, &action, NULL));
  assert_ok(pthread_kill(thread, SIGUSR2));
}
