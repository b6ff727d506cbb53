/**
 * @file
 * @brief 遇到无法恢复的错误时，说明原因再终止进程。
 */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/** 报告 call 因为 reason 失败，然后终止进程。 */
static inline _Noreturn void uv__fatal(const char* call, const char* reason) {
  fprintf(stderr, "uvpool：%s 失败：%s\n", call, reason);
  abort();
}

/** 检查一个不该失败的调用。err 是它的错误码，正负均可，0 表示成功。 */
static inline void uv__check(int err, const char* call) {
  if (err != 0)
    uv__fatal(call, strerror(abs(err)));
}
