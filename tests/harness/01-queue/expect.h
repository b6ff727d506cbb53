/* 自己会解释的断言。 */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* holds 不成立时，用 printf 的格式说出实际发生了什么，再结束测试。
 * 运行器凭 SIGTRAP 认出这种结局，gdb 也会停在这里。 */
#define expect(holds, ...) \
  do { \
    if (!(holds)) { \
      fprintf(stderr, "实际上：" __VA_ARGS__); \
      fputc('\n', stderr); \
      raise(SIGTRAP); \
      abort(); \
    } \
  } while (0)
