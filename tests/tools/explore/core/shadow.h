/**
 * @file
 * @brief 被测代码的内存：它的堆，普通的读写，以及每个同步对象的影子。
 */
#pragma once

#include <race.h>

/** 一个地址的影子。 */
struct cell {
  const void* address; /**< 是谁的影子 */
  unsigned run; /**< 属于第几次执行；不是这一次的就算空位 */
  bool is_destroyed;     /**< 这里的同步对象已经销毁 */
  struct clock released; /**< 通过它同步的线程能得到的时钟 */
  uint64_t history;      /**< 它经历过的操作的散列值 */
  long value;            /**< 锁的持有者、信号量的计数等等 */
};

void shadow_reset(void);
struct cell* shadow_of(const void* address);
void shadow_access(const void* address, size_t size, enum access how);
void shadow_order(struct cell* cell);
void shadow_acquire(const struct cell* cell);
void shadow_release(struct cell* cell);
void* shadow_allocate(size_t size);
void shadow_free(const void* address, size_t size);
