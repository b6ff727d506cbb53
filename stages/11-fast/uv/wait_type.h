/**
 * @file
 * @brief 循环等结果的办法。它要嵌进循环，所以必须公开；用到它的函数在 wait.c 里。
 */
#pragma once

#include <stdint.h>

/** 三种办法，按尝试的次序排列。 */
enum uv__wait_way {
  UV__WAIT_SPIN,  /**< 不睡，盯着收件箱 */
  UV__WAIT_BATCH, /**< 睡到结果攒够一批 */
  UV__WAIT_SLEEP  /**< 睡到第一个结果 */
};

/** 正在用哪种办法，最近划不划算。全零是初始状态。 */
struct uv__waiting {
  enum uv__wait_way way; /**< 正在用的办法 */
  int64_t debt;          /**< 它累计亏了多少纳秒 */
  unsigned results;      /**< 上一次自旋以来交付了几个结果 */
  unsigned waits;        /**< 换成它之后等过几次 */
};
