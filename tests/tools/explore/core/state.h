/**
 * @file
 * @brief 被模拟的线程，和这次探索的规矩。
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** 一次执行最多创建几个线程，连主线程在内。 */
#define MAX_THREADS 256

/** 调用栈记几层。嵌套得更深，就只记外面的各层和最里面的一层。 */
#define MAX_FRAMES 64

/** 写缓冲里最多有几次写。 */
#define MAX_BUFFERED 4

/** 向量时钟：对每个线程，记着“它的前多少步已经发生在此之前”。 */
struct clock {
  int width; /**< 从这个编号起都算 0，所以线程少时用不着碰它们 */
  uint32_t of[MAX_THREADS]; /**< 下标是线程的编号 */
};

/** 写缓冲里的一次写。 */
struct store {
  void* address;         /**< 写到哪里 */
  size_t size;           /**< 几个字节 */
  uint64_t value;        /**< 写下的值 */
  struct clock released; /**< 读到它的线程能得到的时钟 */
};

/** 别的线程都走不动时，等待是否就此结束。 */
enum patience {
  IMPATIENT, /**< 不结束 */
  BUSY,      /**< 结束：它还有事可做，只是让别人先走 */
  IDLE,      /**< 结束，但要排在 BUSY 的后面 */
};

/** 线程的下一步，以及走这一步的条件。不用的条件是 NULL 或 0。 */
struct step {
  const char* op;         /**< 操作的名字 */
  const void* object;     /**< 操作的对象 */
  const long* until;      /**< 要等它不是 0 */
  const long* unless;     /**< 还要等它是 0，超时了也要等 */
  uint64_t deadline;      /**< 到这个时刻就不再等 until */
  bool awaits_zero;       /**< until 反过来：要等它是 0 */
  enum patience patience; /**< 没有别人可等时，还等不等 until */
  bool may_misfire; /**< 可能无缘无故地不再等 until：虚假唤醒 */
  bool is_polite;   /**< 在这里换人不算抢占 */
};

/** 一个被模拟的线程。 */
struct thread {
  int id;                /**< 编号；主线程是 0 */
  void* (*entry)(void*); /**< 入口 */
  void* argument;        /**< 入口的参数，结束后是它的返回值 */
  struct step next;      /**< 下一步 */
  int waiting_since;     /**< 它是在第几步停下的 */
  int locks_held;        /**< 拿着几把锁 */
  long finished;         /**< 已经结束 */
  bool is_joined;        /**< 已经有人等到过它结束 */
  bool is_detached;      /**< 不会有人等它结束 */
  long signalled;        /**< 条件变量或屏障已经唤醒了它 */
  uint64_t history;      /**< 它的全部经历的散列值 */
  int buffered;          /**< buffer 的长度 */
  int depth;             /**< 调用栈的深度 */
  const char* stack_end; /**< 被测代码的栈用到了哪里 */

  /* 以下几项很大，创建线程时不整个清零。 */
  struct clock clock;  /**< 哪些事发生在它的下一步之前 */
  struct clock fenced; /**< 上一道 release 栅栏处的时钟 */
  struct clock glimpsed; /**< 读到了，但要过了 acquire 栅栏才算数的时钟 */
  struct store buffer[MAX_BUFFERED]; /**< 写缓冲，最早的在前 */
  const void* frames[MAX_FRAMES]; /**< 各层执行到了哪里，见 top_frame */
};

/** 这次探索的规矩。 */
struct rules {
  bool is_program; /**< 探索的是有 main 的程序，它可以很长，甚至不结束 */
  bool seeks_overwrites; /**< 把“盖掉了别人刚写的值”也当作失败 */
  int max_steps;         /**< 一次执行最多走几步 */
  const char* input; /**< 当作标准输入的文件；空串表示没有 */
};

extern struct thread threads[MAX_THREADS]; /**< 所有线程 */
extern int thread_count;                   /**< 已经创建的线程数 */
extern struct thread* self;                /**< 正在运行的线程 */
extern uint64_t now;  /**< 模拟的时间，单位是纳秒 */
extern long accesses; /**< 这次执行做了几次普通的读写 */
extern long effort; /**< 至今的工作量。和时间不同，它每次都一样 */
extern struct rules rules; /**< 见 struct rules */

/** frames 里最里面一层的下标。 */
static inline int top_frame(const struct thread* thread) {
  return thread->depth < MAX_FRAMES ? thread->depth : MAX_FRAMES - 1;
}

/** 把 value 搅进散列值。 */
static inline uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash * 0x9e3779b97f4a7c15U + value + 1) * 0xd6e8feb86659fd93U;
  return hash ^ hash >> 32;
}

/** 把 value 记进正在运行的线程的经历。 */
static inline void remember(uint64_t value) {
  self->history = mix(self->history, value);
}

/** 这个线程的前多少步发生在 clock 之前。 */
static inline uint32_t clock_of(const struct clock* clock, int thread) {
  return thread < clock->width ? clock->of[thread] : 0;
}

/** 让时钟至少记着 width 个线程。 */
static inline void clock_widen(struct clock* clock, int width) {
  while (clock->width < width)
    clock->of[clock->width++] = 0;
}

/** 发生在 from 之前的事，从此也发生在 into 之前。 */
static inline void clock_join(struct clock* into, const struct clock* from) {
  clock_widen(into, from->width);
  for (int i = 0; i < from->width; i++)
    into->of[i] = into->of[i] > from->of[i] ? into->of[i] : from->of[i];
}

/** 复制时钟。 */
static inline void clock_copy(struct clock* into, const struct clock* from) {
  into->width = 0;
  clock_join(into, from);
}

/** 线程此后做的事，不在它已经交出去的时钟里。 */
static inline void clock_tick(struct thread* thread) {
  thread->clock.of[thread->id]++;
}
