/* 编译应用题的小程序时放在最前面：把它变成一条名叫 PROGRAM 的测试，在真的线程上运行。 */
#pragma once

#include <../tools/settle.h>
#include <expect.h>
#include <runner.h>

static inline void explore_settle(void) {
  settle();
}

static inline void explore_check(bool holds, const char* promise,
                                 const void* object) {
  (void)object;
  expect(holds, "没有做到“%s”。", promise);
}

#define main program_main
static int main(void);

TEST(PROGRAM, __BASE_FILE__ " 真的运行时也能通过") {
  assert_ok(main());
}
