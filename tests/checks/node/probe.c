/* 在标准错误上说出自己继承了什么。shell 和 Python 一启动就会改动这些，所以用 C 来写。 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>

int main(void) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  for (int number = 1; number < 32; number++) {
    struct sigaction action;
    sigaction(number, NULL, &action);
    fprintf(stderr, "%d：屏蔽 %d，忽略 %d；描述符 %d：%d\n", number,
            sigismember(&blocked, number), action.sa_handler == SIG_IGN,
            number - 1, fcntl(number - 1, F_GETFD));
  }
  return 3;
}
