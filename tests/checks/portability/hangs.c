/* 五条都会卡住的测试。 */
#include <unistd.h>

#include <runner.h>

#define HANG(id) \
  TEST(id, "卡住") { \
    pause(); \
  }

HANG(a)
HANG(b)
HANG(c)
HANG(d)
HANG(e)
