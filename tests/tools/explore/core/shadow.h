/**
 * @file
 * @brief 影子内存：记着每个地址被谁碰过，由此发现数据竞争和释放后使用。
 */
#pragma once

#include <stddef.h>

#include <state.h>

/** 访问的方式，可以按位组合。 */
enum access { READ = 0, WRITE = 1, ATOMIC = 2 };

/** 一个地址的影子。 */
struct cell {
  const void* address; /**< 是谁的影子 */
  unsigned run;  /**< 属于第几次执行；不是这一次的就算空位 */
  bool is_freed; /**< 内存已经释放 */
  bool is_destroyed; /**< 这里的同步对象已经销毁 */
  struct clock accessed[4]; /**< 各个线程最近一次以各种方式访问它的时刻 */
  struct clock released; /**< 通过它同步的线程能得到的时钟 */
  uint64_t history;      /**< 它经历过的操作的散列值 */
  long value;            /**< 锁的持有者、信号量的计数等等 */
};

void shadow_reset(void);
void shadow_tolerate(uintptr_t address);
struct cell* shadow_of(const void* address);
void shadow_check(struct cell* cell, enum access how);
void shadow_access(const void* address, size_t size, enum access how);
void shadow_order(struct cell* cell);
void shadow_acquire(const struct cell* cell);
void shadow_release(struct cell* cell);
void* shadow_allocate(size_t size);
void shadow_free(const void* address, size_t size);
