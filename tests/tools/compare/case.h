/* 怎样写一条对照。
 *
 * 每条对照是一个小程序，只用 <uv.h> 和 libc，在自己的进程里运行。
 * 它不做断言，只用 say 说出看到的事；说过的话用逗号连起来，就是它的结果。
 * 没有正常结束的，结果末尾还会有“卡住”“中止”或“段错误”。
 *
 * 每个文件先定义 topic，作为表里的小标题。 */
#pragma once

struct comparison {
  const char* topic;
  const char* name; /* 单独运行它时用的名字 */
  const char* title;
  const char* ours;   /* 本库必须给出的结果 */
  const char* theirs; /* 正则表达式：libuv 还可以给出什么结果 */
  const char* until;  /* 从这个版本起，libuv 也必须给出 ours */
  void (*run)(void);
  struct comparison* next;
};

void register_comparison(struct comparison* comparison);

/* 比 version 旧的 libuv 可以不同。后面跟函数体。 */
#define DIFFERENT_BEFORE(version, id, title, ours, theirs) \
  static void case_##id(void); \
  __attribute__((constructor)) static void register_##id(void) { \
    static struct comparison comparison = {topic,  #id,     title,     ours, \
                                           theirs, version, case_##id, NULL}; \
    register_comparison(&comparison); \
  } \
  static void case_##id(void)

/* 有意和 libuv 不同。libuv 碰巧也给出 ours 不算错：它的有些毛病要靠竞态才出现。 */
#define DIFFERENT(id, title, ours, theirs) \
  DIFFERENT_BEFORE("", id, title, ours, theirs)

/* 两边都必须给出 result。 */
#define SAME(id, title, result) DIFFERENT(id, title, result, "")

/* 说出看到的一件事。不经过缓冲，所以随后崩溃或 fork 都不影响它。 */
__attribute__((format(printf, 1, 2))) void say(const char* format, ...);
