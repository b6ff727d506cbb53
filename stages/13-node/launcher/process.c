/**
 * @file
 * @brief 启动和结束进程的几个小步骤。
 */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <launcher/launcher.h>

/** 说出对 name 做 what 为什么没成，然后退出。 */
void launcher_fail(int status, const char* what, const char* name) {
  const char* reason = strerror(errno);
  fprintf(stderr, "uvpool：%s ", what);
  for (; *name != '\0'; name++)
    fputc(iscntrl((unsigned char)*name) ? '?' : *name, stderr);
  fprintf(stderr, "（%s）。\n", reason);
  _exit(status);
}

/** 在 path 里写出 ../lib/uvpool/name 的位置。 */
void launcher_find(char* path, const char* name) {
  char self[PATH_MAX];
  if (realpath("/proc/self/exe", self) == NULL)
    launcher_fail(1, "读不了", "/proc/self/exe");
  *strrchr(self, '/') = '\0';
  snprintf(path, PATH_MAX, "%.4000s/../lib/uvpool/%s", self, name);
}

/** 关着的标准流要补上，否则下一个打开的文件会顶了它的号码。 */
void launcher_fill_streams(void) {
  int fd;
  do
    fd = open("/dev/null", O_RDWR);
  while (fd >= 0 && fd <= STDERR_FILENO);
  close(fd);
}

/** 关掉从 first 起继承来的描述符。我们自己打开的都带着 FD_CLOEXEC，不在其中。 */
void launcher_close_from(int first) {
  DIR* open_files = opendir("/proc/self/fd");
  if (open_files == NULL)
    return;
  for (struct dirent* entry; (entry = readdir(open_files)) != NULL;) {
    int fd = isdigit(entry->d_name[0]) ? atoi(entry->d_name) : -1;
    if (fd >= first && fd != STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
      close(fd);
  }
  closedir(open_files);
}

/** 启动一个替我们做事的程序。除了标准流，它只拿到 LAUNCHER_SOCKET。 */
struct launcher_aide launcher_hire(const char* program, char* const argv[]) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    launcher_fail(1, "无法启动", program);
  pid_t pid = fork();
  if (pid == 0) {
    int theirs = fcntl(ends[1], F_DUPFD_CLOEXEC, LAUNCHER_SOCKET + 1);
    close(ends[0]);
    close(ends[1]);
    launcher_fill_streams();
    dup2(theirs, LAUNCHER_SOCKET);
    launcher_close_from(LAUNCHER_SOCKET + 1);
    execvp(program, argv);
  }
  if (pid <= 0)
    launcher_fail(1, "无法启动", program);

  int ours = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(ends[0]);
  close(ends[1]);
  return (struct launcher_aide){pid, ours};
}

/** 取走悬着的信号 number，返回有没有。 */
bool launcher_take_pending(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  return sigtimedwait(&only, NULL, &(struct timespec){0}) == number;
}

/** 让屏蔽着的信号 number 按默认的办法作用在自己身上。 */
void launcher_raise(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  signal(number, SIG_DFL);
  raise(number);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  sigprocmask(SIG_BLOCK, &only, NULL);
}

/** 和 waitpid 给出 status 的那个进程以同样的方式结束。 */
void launcher_exit_like(int status) {
  if (WIFEXITED(status))
    _exit(WEXITSTATUS(status));
  prctl(PR_SET_DUMPABLE, 0); /* 别盖掉命令的 core 文件。 */
  launcher_raise(WTERMSIG(status));
  _exit(128 + WTERMSIG(status)); /* 容器的 1 号进程杀不死自己。 */
}
