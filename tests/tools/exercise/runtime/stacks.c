/* 评分时链进测试程序：崩溃或者卡住时，报出线程停在哪里，一个线程一行：
 * “测试名 stopped 地址…”，一直在运行的则是“测试名 running 地址…”。写到哪个文件由 STACKS 指定。
 *
 * 严格说来 backtrace 和 snprintf 不能用在信号处理函数里，不过进程反正就要结束了。 */
#include <dirent.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include <runner.h>

enum { MAX_FRAMES = 32 };

/* 事先打开：出事的时候，描述符可能已经用完了。 */
static int report_fd;

static void print_stack(const char* tag) {
  if (current_test == NULL)
    return;
  void* frames[MAX_FRAMES];
  char line[MAX_FRAMES * 24 + 100];
  int count = backtrace(frames, MAX_FRAMES);
  int used = snprintf(line, sizeof(line), "%s %s", current_test->name, tag);

  for (int i = 0; i < count; i++)
    used += snprintf(line + used, sizeof(line) - used, " %p", frames[i]);
  line[used++] = '\n';
  if (write(report_fd, line, used) < 0)
    return; /* 报不出来就算了，评分程序还能凭测试的名字指路。 */
}

/* 不用 opendir：它要分配内存，而卡住的线程可能正拿着 malloc 的锁。 */
static void ask_each_thread(void) {
  _Alignas(struct dirent64) char entries[8192];
  int dir = open("/proc/self/task", O_RDONLY | O_DIRECTORY);
  ssize_t size = getdents64(dir, entries, sizeof(entries));

  for (ssize_t at = 0; at < size;) {
    const struct dirent64* entry = (void*)(entries + at);
    tgkill(getpid(), (pid_t)strtol(entry->d_name, NULL, 10), SIGURG);
    at += entry->d_reclen;
  }
  close(dir);
}

static long long cpu_microseconds(void) {
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1000000LL + used.tv_nsec / 1000;
}

/* 发给进程的 SIGURG 转给每个线程。线程被问两次，两次之间用了 CPU，就是一直在运行。 */
static void on_inquiry(int number, siginfo_t* info, void* context) {
  static _Thread_local long long first_asked = -1;
  (void)number;
  (void)context;
  if (info->si_code != SI_TKILL)
    ask_each_thread();
  else if (first_asked < 0)
    first_asked = cpu_microseconds();
  else
    print_stack(cpu_microseconds() - first_asked > 2000 ? "running"
                                                        : "stopped");
}

static void on_crash(int number) {
  print_stack("stopped");
  signal(number, SIG_DFL);
  raise(number);
}

/* 看门狗响三次：前两次问各个线程，第三次结束进程。卡住的也可能是测试 fork 出的子进程，
 * 所以问整个进程组；不相干的进程默认会忽略 SIGURG。 */
static void on_watchdog(int number) {
  static int rounds;
  const struct itimerval soon = {.it_value.tv_usec = 250000};

  if (++rounds == 2)
    signal(number, SIG_DFL);
  kill(0, SIGURG);
  setitimer(ITIMER_REAL, &soon, NULL);
}

__attribute__((constructor)) static void install_handlers(void) {
  const struct sigaction crash = {.sa_handler = on_crash};
  const struct sigaction watchdog = {.sa_handler = on_watchdog,
                                     .sa_flags = SA_RESTART};
  const struct sigaction inquiry = {.sa_sigaction = on_inquiry,
                                    .sa_flags = SA_SIGINFO | SA_RESTART};
  const char* path = getenv("STACKS");
  void* frame;

  if (path == NULL)
    return;
  backtrace(&frame, 1); /* 第一次调用要加载动态库，趁现在做掉。 */
  report_fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  sigaction(SIGSEGV, &crash, NULL);
  sigaction(SIGABRT, &crash, NULL);
  sigaction(SIGALRM, &watchdog, NULL);
  sigaction(SIGURG, &inquiry, NULL);
}
