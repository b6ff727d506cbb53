/**
 * @file
 * @brief 被模拟的线程，以及被测代码的内存在哪里。
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** 最多模拟几个线程。 */
#define MAX_THREADS 8

/** 函数调用最多嵌套几层。 */
#define MAX_FRAMES 64

/** 写缓冲里最多有几次写。 */
#define MAX_BUFFERED 4

/** 向量时钟：对每个线程，记着“它的前多少步已经发生在此之前”。 */
struct clock {
  uint16_t of[MAX_THREADS]; /**< 下标是线程的编号 */
};

/** 写缓冲里的一次写。 */
struct store {
  void* address;         /**< 写到哪里 */
  size_t size;           /**< 几个字节 */
  uint64_t value;        /**< 写下的值 */
  struct clock released; /**< 读到它的线程能得到的时钟 */
};

/** 线程的下一步，以及走这一步的条件。 */
struct step {
  const char* op;     /**< 操作的名字 */
  const void* object; /**< 操作的对象 */
  const long* until;  /**< 要等它不是 0；NULL 表示不必等 */
  const long* unless; /**< 还要等它是 0，超时了也要等；NULL 表示不必等 */
  uint64_t deadline; /**< 到这个时刻就不再等 until；0 表示不限时 */
  bool may_misfire; /**< 可能无缘无故地不再等 until：虚假唤醒 */
  bool is_patient;  /**< 别的线程都走不动时，就不再等 until */
};

/** 一个被模拟的线程。 */
struct thread {
  int id;                /**< 编号；场景的主线程是 0 */
  int depth;             /**< 调用栈的深度 */
  void* (*entry)(void*); /**< 入口 */
  void* argument;        /**< 入口的参数，结束后是它的返回值 */
  struct step next;      /**< 下一步 */
  int locks_held;        /**< 拿着几把锁 */
  long finished;         /**< 已经结束 */
  bool is_joined;        /**< 已经有人等到过它结束 */
  long signalled;        /**< 条件变量已经唤醒了它 */
  long nudged; /**< 它让出 CPU 之后，别的线程改动过东西 */

  struct clock clock;  /**< 哪些事发生在它的下一步之前 */
  struct clock fenced; /**< 上一道 release 栅栏处的时钟 */
  struct clock glimpsed; /**< 读到了，但要过了 acquire 栅栏才算数的时钟 */
  uint64_t history; /**< 它的全部经历的散列值 */

  struct store buffer[MAX_BUFFERED]; /**< 写缓冲，最早的在前 */
  int buffered;                      /**< buffer 的长度 */

  const void*
      frames[MAX_FRAMES]; /**< 各层的返回地址；frames[depth] 是当前位置 */
};

extern struct thread threads[MAX_THREADS]; /**< 所有线程 */
extern int thread_count;                   /**< 已经创建的线程数 */
extern struct thread* self;                /**< 正在运行的线程 */
extern uint64_t now; /**< 模拟的时间，单位是纳秒 */

/* 被测代码的全局变量都在 subject 这一节里，链接器给出它的两端。 */
extern char subject_start[] __asm__("__start_subject"); /**< 起点 */
extern char subject_end[] __asm__("__stop_subject");    /**< 终点 */

/** 把 value 搅进散列值。 */
static inline uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash * 0x9e3779b97f4a7c15U + value + 1) * 0xd6e8feb86659fd93U;
  return hash ^ hash >> 32;
}

/** 发生在 from 之前的事，从此也发生在 into 之前。 */
static inline void clock_join(struct clock* into, const struct clock* from) {
  for (int i = 0; i < MAX_THREADS; i++)
    into->of[i] = into->of[i] > from->of[i] ? into->of[i] : from->of[i];
}
