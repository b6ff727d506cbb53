/* 看门狗：卡住的程序不必等到你按 Ctrl-C。它用 abort 结束进程，所以 gdb 正好停在卡住的那一刻。 */
#pragma once

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static inline void bark(int signal_number) {
  static const char words[] = "卡住了：2 秒没有任何进展。\n";
  (void)signal_number;
  (void)!write(STDERR_FILENO, words, sizeof(words) - 1);
  abort();
}

/* 每有一点进展就调用一次。过了 2 秒还没有下一次，就算卡住。 */
static inline void feed_watchdog(void) {
  signal(SIGALRM, bark);
  alarm(2);
}
