/**
 * @file
 * @brief uvpool 命令里和进程打交道的一半。
 *
 * 它用 C 来写，是因为 Python 一启动就改了信号的处理办法和环境变量，命令会察觉到。
 * 解读选项、准备目录和写报告都交给 command/ 里的 Python，下面叫它助手。
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/** 一个替我们做事的子进程。 */
struct launcher_aide {
  pid_t pid;  /**< 进程号 */
  int socket; /**< 和它说话用的 */
};

/** 助手和证人从这个描述符上和我们说话。 */
#define LAUNCHER_SOCKET 3

/** 对证人说这个数，是请它留意停下的命令；别的数都是在问一个信号。 */
#define LAUNCHER_WATCH 0

/* process.c */
_Noreturn void launcher_fail(int status, const char* what, const char* name);
void launcher_find(char* path, const char* name);
void launcher_fill_streams(void);
void launcher_close_from(int first);
struct launcher_aide launcher_hire(const char* program, char* const argv[]);
bool launcher_take_pending(int number);
void launcher_raise(int number);
_Noreturn void launcher_exit_like(int status);

/* relay.c */
int launcher_relay(pid_t command, struct launcher_aide witness);
