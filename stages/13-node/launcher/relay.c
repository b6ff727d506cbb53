/**
 * @file
 * @brief 在命令运行期间传递信号，就像中间没有我们一样。
 *
 * 命令和我们在同一个进程组里，发给全组的信号（例如 Ctrl-C）它自己收得到，不能再转发。
 * 内核不说一个信号是发给谁的，所以组里还有一个证人：它也收到的，就是发给全组的。
 */
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <launcher/launcher.h>

/** systemd 是逐个进程地发信号的，所以证人说没收到，过这么久再问一次。 */
static const struct timespec GRACE = {.tv_nsec = 20000000};

/** 对证人说一个数，返回它的回答。证人不在了，回答就是否。 */
static bool ask(struct launcher_aide witness, int number) {
  bool answer = false;
  if (send(witness.socket, &number, sizeof(number), MSG_NOSIGNAL) < 0)
    return false;
  return read(witness.socket, &answer, sizeof(answer)) > 0 && answer;
}

/** 刚收到的信号是不是发给全组的。 */
static bool is_for_group(struct launcher_aide witness, int number) {
  if (!ask(witness, number)) {
    nanosleep(&GRACE, NULL);
    if (!ask(witness, number))
      return false;
  }
  /* 普通的信号不计数：接连两个，在证人那里可能并成了一个，在我们这里也得并掉。 */
  while (number < SIGRTMIN && launcher_take_pending(number))
    ask(witness, number);
  return true;
}

/** 把一个信号送到它本来该去的地方。 */
static void forward(const siginfo_t* got, pid_t command,
                    struct launcher_aide witness) {
  int number = got->si_signo;
  bool is_from_process = got->si_code <= 0;
  if (is_for_group(witness, number) && getpgid(command) == getpgrp())
    return;
  if (is_from_process && got->si_pid == witness.pid)
    return;

  bool is_for_parent = is_from_process && got->si_pid == command;
  pid_t target = is_for_parent ? getppid() : command;
  if (target > 0) /* 容器的 1 号进程没有父进程。 */
    kill(target, number);
}

/** 等到命令结束，返回 waitpid 给出的状态。所有的信号都已经屏蔽了。 */
int launcher_relay(pid_t command, struct launcher_aide witness) {
  sigset_t all;
  sigfillset(&all);
  for (;;) {
    siginfo_t got;
    int status, number = sigwaitinfo(&all, &got);
    if (number > 0 && number != SIGCHLD)
      forward(&got, command, witness);
    if (number != SIGCHLD ||
        waitpid(command, &status, WNOHANG | WUNTRACED) <= 0)
      continue;
    if (!WIFSTOPPED(status))
      return status;
    ask(witness, LAUNCHER_WATCH);
    launcher_raise(WSTOPSIG(status)); /* 我们也停下，shell 才会收回终端。 */
  }
}
