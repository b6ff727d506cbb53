/**
 * @file
 * @brief 探索什么，花多少力气。
 */
#pragma once

#include <core.h>

/** 见文件的说明。 */
struct hunt {
  void* (*main)(void*); /**< 主线程的入口 */
  char** arguments;     /**< 它的参数 */
  long preemptions; /**< 系统地搜索时，一次执行最多抢占几次 */
  long seed;        /**< 随机地试时用的种子 */
  long runs;        /**< 最多执行几次 */
  long effort;      /**< 最多花多少工作量 */
  long seconds;     /**< 最多花几秒 */
};

extern struct hunt hunt; /**< 这一次的 */

void hunt_setup(void);
void hunt_systematically(void);
void hunt_randomly(void);
void hunt_replay(const struct choices* choices);
