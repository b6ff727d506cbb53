/**
 * @file
 * @brief 证人：进程组里的一个闲人，屏蔽着所有的信号，回答 relay.c 的问题。参数是命令的进程号。
 *
 * 它是一个单独的程序，名字里也没有 uvpool，所以按名字发给 uvpool 的信号不会落到它头上。
 */
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <launcher/launcher.h>

/** 命令停着的时候，隔多少毫秒看它一眼。 */
#define WATCH_INTERVAL 50

/** 编号是 pid 的进程是不是停着。 */
static bool is_stopped(const char* pid) {
  char text[128] = "";
  snprintf(text, sizeof(text), "/proc/%s/stat", pid);
  FILE* file = fopen(text, "r");
  if (file == NULL)
    return true; /* 看不到，就只等别人来叫醒。 */
  text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
  fclose(file);
  const char* name_end = strrchr(text, ')');
  return name_end != NULL && name_end[2] == 'T';
}

/** uvpool 跟着命令停下了。有人只让命令继续，或者杀死了它，就得由我们叫醒 uvpool。 */
static void watch(const char* command) {
  pid_t launcher = getppid();
  struct pollfd question = {.fd = LAUNCHER_SOCKET, .events = POLLIN};
  while (poll(&question, 1, WATCH_INTERVAL) <= 0)
    if (!is_stopped(command))
      kill(launcher, SIGCONT);
}

/** 回答问题，直到 uvpool 结束。 */
int main(int argc, char** argv) {
  int number;
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  while (argc == 2 && read(LAUNCHER_SOCKET, &number, sizeof(number)) > 0) {
    bool has_got = number != LAUNCHER_WATCH && launcher_take_pending(number);
    if (write(LAUNCHER_SOCKET, &has_got, sizeof(has_got)) < 0)
      break;
    if (number == LAUNCHER_WATCH)
      watch(argv[1]);
  }
  return 0;
}
