/**
 * @file
 * @brief 核心的各个部分，从底层排到上层：后面的只调用前面的。
 */
#pragma once

#include <state.h>

/* ---- fiber.c ---- */
/** 探索器自己的纤程，编号排在被模拟的线程后面。 */
#define EXPLORER MAX_THREADS

void fiber_setup(void (*entry)(void));
void fiber_rewind(int fiber);
void fiber_switch(int from, int to);
bool fiber_owns(const void* address);

/* ---- search.c ---- */
/** 一次执行最多走这么多步，再多就当它停不下来。 */
#define MAX_STEPS 2000

/** 一步至多带来三个岔口：轮到谁，唤醒谁，写缓冲里的值落不落地。 */
#define MAX_FORKS (3 * MAX_STEPS)

void search_start(int preemptions);
void search_follow(const char* choices);
int search_choose(int free_options, int all_options);
int search_depth(void);
bool search_retraces(int forks);
bool search_visited(uint64_t state);
bool search_backtrack(void);
void search_describe(char* choices);

/* ---- trace.c ---- */
void trace_enable(void);
void trace_mute(bool muted);
void trace_watch(const void* address, size_t size);
void trace_thread(const struct thread* thread, const char* op,
                  const void* object, long value, const char* text);

/** 记下正在运行的线程做的一件事。 */
static inline void trace(const char* op, const void* object, long value) {
  trace_thread(self, op, object, value, "");
}

/* ---- scheduler.c ---- */
/** 一次执行的结局。 */
struct outcome {
  const char* failure; /**< 失败的种类；NULL 表示没有出错 */
  int steps;           /**< 走了几步 */
  int misfires;        /**< 其中有几次虚假唤醒 */
};

void scheduler_setup(void);
struct outcome scheduler_run(void* (*entry)(void*), bool may_prune);
struct thread* scheduler_spawn(void* (*entry)(void*), void* argument);
bool scheduler_await(struct step step);
struct thread* scheduler_pick(struct thread** candidates, int count);
bool scheduler_decide(const char* question, const void* object, bool costs);
void scheduler_set_scripted(bool scripted);
_Noreturn void fail(const char* kind, const void* object, long value,
                    const char* text);

/* ---- race.c ---- */
/** 访问的方式。前三种可以按位组合；释放是一次写，此后谁也不能再碰。 */
enum access { READ = 0, WRITE = 1, ATOMIC = 2, FREE = 4 | WRITE };

void race_rewind(void);
void race_tolerate(uintptr_t address);
bool race_is_tolerated(const void* address);
void race_check(const void* address, size_t span, enum access how);

/* ---- shadow.c ---- */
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

/* ---- buffer.c ---- */
void buffer_push(struct store store);
void buffer_land(void);
const struct store* buffer_find(const void* address, size_t size);
