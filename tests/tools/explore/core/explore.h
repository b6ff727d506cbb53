/**
 * @file
 * @brief 写场景要用到的全部东西。
 *
 * 文字里的 %s 会换成那个对象的名字，也就是它所在的全局变量的名字。
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** 一个场景：一小段使用线程池的程序，探索器会用各种交错把它执行许多遍。 */
struct scenario {
  const char* file;    /**< 定义在哪个文件里 */
  const char* name;    /**< 命令里用的名字 */
  int workers;         /**< 线程池的大小 */
  const char* summary; /**< 一句话的说明 */
  void (*run)(void);   /**< 主线程做的事 */
};

/** 定义一个场景，后面跟着主线程的函数体。 */
#define SCENARIO(name, workers, summary) \
  static void scenario_##name(void); \
  __attribute__((used, section("scenarios"), \
                 aligned(8))) static const struct scenario entry_##name = { \
      __FILE__, #name, workers, summary, scenario_##name}; \
  static void scenario_##name(void)

/** 一件只发生一次、可以等待的事。 */
struct milestone {
  char unused; /**< 有用的只是它的地址 */
};

void explore_prologue(void (*prepare)(void), const char* text);
void explore_settle(void);
void explore_say(const char* text, const void* object);
void explore_announce(struct milestone* milestone, const char* text);
void explore_await(struct milestone* milestone, const char* text);
void explore_check(bool holds, const char* promise, const void* object);
void explore_free(const void* object, size_t size);
int explore_named_threads(void);
