/**
 * @file
 * @brief uvpool 命令的入口。
 *
 * 助手先说出命令在参数里占最后几个词，和要改哪些环境变量，每项以 NUL 结尾；它什么也
 * 不说，就是不必运行命令。命令结束之后，我们把状态告诉它，等它写完报告。
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <launcher/launcher.h>

/** 第一个参数是它，就是我们自己在第二次运行，见 become_command。 */
#define EXEC_VERB "--exec"

/** 我们启动时的信号掩码，要原样交给命令。 */
static sigset_t original_mask;

/** 我们启动时对 SIGCHLD 的处理办法。忽略着它，就等不到子进程。 */
static void (*original_sigchld)(int);

/** 改去运行命令。没有 #! 的脚本交给 sh：glibc 的 execvp 自己会这样做，musl 的不会。 */
static _Noreturn void exec_command(int argc, char** argv) {
  execvp(argv[0], argv);
  if (errno == ENOEXEC) {
    char* words[argc + 5];
    memcpy(words, (char*[]){"sh", "-c", "exec \"$@\"", "sh"},
           4 * sizeof(char*));
    memcpy(words + 4, argv, (argc + 1) * sizeof(char*));
    execv("/bin/sh", words);
  }
  if (errno != ENOENT)
    launcher_fail(126, "无法运行", argv[0]);
  if (strchr(argv[0], '=') != NULL)
    launcher_fail(127, "环境变量请写在 uvpool 前面。找不到命令", argv[0]);
  launcher_fail(127, "找不到命令", argv[0]);
}

/**
 * 在子进程里恢复我们启动时的样子，再运行命令。中间再经过自己一次，这次带着预载入的库：
 * 命令要是跟踪不了，它就会像对别的子进程那样记下原因。
 */
static _Noreturn void become_command(char** command, char* plan, char* end) {
  for (; plan < end; plan += strlen(plan) + 1)
    putenv(plan);
  signal(SIGCHLD, original_sigchld);
  sigprocmask(SIG_SETMASK, &original_mask, NULL);
  command[-2] = "uvpool";
  command[-1] = EXEC_VERB;
  execv("/proc/self/exe", command - 2);
  launcher_fail(126, "无法运行", command[0]);
}

/** 运行命令，返回 waitpid 给出的状态。证人到场之前，命令先等着。 */
static int run(char** command, char* plan, char* end) {
  int gate[2];
  char byte, witness[PATH_MAX], number[16];
  launcher_find(witness, "witness");
  pid_t launcher = getpid();
  pid_t pid = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
  if (pid < 0)
    launcher_fail(126, "无法运行", command[0]);
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* SIGKILL 只能这样转发。 */
    close(gate[1]);
    if (read(gate[0], &byte, 1) != 0 || getppid() != launcher)
      _exit(126);
    become_command(command, plan, end);
  }

  snprintf(number, sizeof(number), "%d", pid);
  struct launcher_aide aide =
      launcher_hire(witness, (char*[]){"witness", number, NULL});
  launcher_close_from(0); /* 它们归命令独有：它一关，另一头就该知道。 */
  close(gate[0]);
  close(gate[1]);
  int status = launcher_relay(pid, aide);
  kill(aide.pid, SIGKILL);
  waitpid(aide.pid, NULL, 0);
  return status;
}

/** 等助手结束，返回它的状态。这时再来 Ctrl-C 或者 SIGTERM，就请它停手。 */
static int wait_for(pid_t helper) {
  int status;
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGINT);
  sigaddset(&awaited, SIGTERM);
  while (waitpid(helper, &status, WNOHANG) == 0) {
    int number = sigwaitinfo(&awaited, NULL);
    if (number == SIGINT || number == SIGTERM)
      kill(helper, SIGTERM);
  }
  return status;
}

/** trace 和 plug：先听助手的安排，再运行命令。 */
static _Noreturn void supervise(char** python, char** argv_end) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &original_mask);
  original_sigchld = signal(SIGCHLD, SIG_DFL);
  struct launcher_aide helper = launcher_hire(python[0], python);

  static char plan[1 << 18];
  char* end = plan;
  ssize_t length;
  while ((length = read(helper.socket, end, plan + sizeof(plan) - end)) > 0)
    end += length;
  if (end == plan)
    launcher_exit_like(wait_for(helper.pid));

  int status = run(argv_end - atoi(plan), plan + strlen(plan) + 1, end);
  dprintf(helper.socket, "%d\n", status);
  if (WIFSIGNALED(wait_for(helper.pid)))
    fputs("uvpool：报告没有写完。记录还在，可以用 uvpool report 生成。\n",
          stderr);
  launcher_exit_like(status);
}

/** 别的命令不必运行什么，整个交给 Python。 */
int main(int argc, char** argv) {
  const char* verb = argc > 1 ? argv[1] : "";
  if (argc > 2 && strcmp(verb, EXEC_VERB) == 0)
    exec_command(argc - 2, argv + 2);

  char script[PATH_MAX];
  char* python[argc + 3];
  launcher_find(script, "command");
  memcpy(python, (char*[]){"python3", "-BS", script}, 3 * sizeof(char*));
  memcpy(python + 3, argv + 1, argc * sizeof(char*));
  if (strcmp(verb, "trace") == 0 || strcmp(verb, "plug") == 0)
    supervise(python, argv + argc);
  launcher_fill_streams();
  execvp(python[0], python);
  launcher_fail(1, "无法启动", python[0]);
}
