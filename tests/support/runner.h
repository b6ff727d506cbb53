/* 怎样写一条测试。每条测试是一句承诺，在自己的进程里运行：线程池一个进程只启动一次。 */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#ifndef STAGE_NUMBER /* 正在测试第几阶段，由 tests/build.mk 给出。 */
#define STAGE_NUMBER 0
#endif

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

struct test {
  const char* name;    /* 单独运行它时用的名字 */
  const char* promise; /* 它检查的承诺 */
  const char* file;
  int line;
  void (*body)(int n);
  int first, last; /* n 的范围；每个 n 各用一个进程 */
  bool is_skipped;
  struct test* next;
};

/* 本进程正在运行的测试。 */
extern const struct test* current_test;

void register_test(struct test* test);

/* 下面几个宏共用的部分。applies 为假时，这条承诺不登记。 */
#define TEST_IF(applies, id, from, to, text) \
  static void test_##id(int n); \
  __attribute__((constructor)) static void register_##id(void) { \
    static struct test test = {.name = #id, \
                               .promise = text, \
                               .file = __FILE__, \
                               .line = __LINE__, \
                               .body = test_##id, \
                               .first = from, \
                               .last = to}; \
    if (applies) \
      register_test(&test); \
  } \
  static void test_##id(int n __attribute__((unused)))

/* 定义一条对 from 到 to 的每个 n 都成立的承诺，后面跟函数体。 */
#define TEST_EACH(id, from, to, text) TEST_IF(true, id, from, to, text)

/* 定义一条只到第 last 阶段为止的承诺：它检查的机制后来被换掉了。 */
#define TEST_UNTIL(last, id, text) \
  TEST_IF(STAGE_NUMBER <= (last), id, 0, 0, text)

/* 定义一条承诺，后面跟函数体。 */
#define TEST(id, text) TEST_EACH(id, 0, 0, text)

/* 断言调用返回 0。 */
#define assert_ok(call) assert_int_equal(call, 0)
