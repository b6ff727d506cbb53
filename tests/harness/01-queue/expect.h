/* 自己会解释的断言。 */
#pragma once

#include <stdio.h>
#include <stdlib.h>

/* holds 不成立时，用 printf 的格式说出实际发生了什么，再结束测试。 */
#define expect(holds, ...) \
  do { \
    if (!(holds)) { \
      fprintf(stderr, "实际上：" __VA_ARGS__); \
      fputc('\n', stderr); \
      abort(); \
    } \
  } while (0)
