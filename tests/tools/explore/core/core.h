/**
 * @file
 * @brief 核心的各个部分，从底层排到上层：后面的只调用前面的。
 */
#pragma once

#include <state.h>

/* ---- memory.c ---- */
/** 每个线程的栈，和它的线程局部存储，各有多大。 */
enum { STACK_SIZE = 8 << 20, LOCALS_SIZE = 1 << 20 };

/** 栈的低端有这么多字节不许访问，溢出才会崩溃，而不是写坏邻居。 */
#define GUARD_SIZE (64 << 10)

/* 被测代码的全局变量都在 subject 这一节里，链接器给出它的两端。 */
extern char subject_start[] __asm__("__start_subject"); /**< 起点 */
extern char subject_end[] __asm__("__stop_subject");    /**< 终点 */

void memory_setup(void);
void memory_reset(void);
void* memory_table(size_t bytes_per_word);
long memory_word(const void* address);
char* memory_stack(int thread);
char* memory_locals(int thread);
int memory_stack_owner(const void* address);
bool memory_is_heap(const void* address);
void* memory_allocate(size_t size, size_t alignment);
long memory_block_size(const void* block);

/* ---- locals.c ---- */
void locals_setup(void);
void* locals_reset(int thread);
void locals_switch(int fiber);

/* ---- fiber.c ---- */
/** 探索器自己的纤程，编号排在被模拟的线程后面。 */
#define EXPLORER MAX_THREADS

void fiber_setup(void (*entry)(void));
char* fiber_stack_top(int fiber);
void fiber_rewind(int fiber);
void fiber_switch(int from, int to);

/* ---- search.c ---- */
/** rules.max_steps 的上限。 */
#define MAX_STEPS 100000

/** 一步至多带来三个岔口：轮到谁，唤醒谁，写缓冲里的值落不落地。 */
#define MAX_FORKS (3 * MAX_STEPS)

/** 一种交错：每个岔口上选了第几条路。 */
struct choices {
  int count;            /**< 岔口数 */
  int taken[MAX_FORKS]; /**< 各个岔口上的选择 */
};

void search_start(int preemptions);
void search_follow(const struct choices* choices);
int search_choose(int free_options, int all_options, int first_try);
int search_depth(void);
int search_preemptions(void);
bool search_retraces(int forks);
bool search_visited(uint64_t state);
bool search_backtrack(void);
void search_describe(struct choices* choices);

/* ---- random.c ---- */
void random_start(uint64_t seed);
int random_thread(struct thread** candidates, int ready, int count);
int random_answer(int count);

/* ---- trace.c ---- */
void trace_enable(long total_accesses);
bool trace_is_enabled(void);
void trace_mute(bool muted);
void trace_spare(long access);
void trace_call(void);
void trace_locals(void);
void trace_watch(const void* address, size_t size);
void trace_access(const char* op, const void* address, size_t size,
                  const char* text);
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
  const void* object;  /**< 失败和哪个地址有关 */
  bool has_ended; /**< 没有出错，而且走到了头，不是中途遇上到过的状态 */
  bool is_cut_short; /**< 进程结束时，有的线程还能走 */
  int steps;         /**< 走了几步 */
  int misfires;      /**< 其中有几次虚假唤醒 */
};

void scheduler_show_forks(int first, int last);
struct outcome scheduler_run(void* (*entry)(void*), void* argument,
                             bool may_prune);
struct thread* scheduler_spawn(void* (*entry)(void*), void* argument);
bool scheduler_await(struct step step);
struct thread* scheduler_pick(struct thread** candidates, int count);
bool scheduler_decide(const char* question, const void* object, bool costs);
void scheduler_set_scripted(bool scripted);
void scheduler_linger(void);
_Noreturn void scheduler_end(void);
_Noreturn void fail(const char* kind, const void* object, long value,
                    const char* text);

/* ---- race.c ---- */
/** 访问的方式。前三种可以按位组合；释放是一次写，此后谁也不能再碰。 */
enum access { READ = 0, WRITE = 1, ATOMIC = 2, FREE = 4 | WRITE };

void race_setup(void);
void race_rewind(void);
void race_tolerate(uintptr_t address);
const void* race_tolerated_in(const void* address, size_t size);
void race_check(const void* address, size_t size, enum access how);

/* ---- shadow.c ---- */
/** 一个同步对象的影子。 */
struct cell {
  const void* address; /**< 是谁的影子 */
  uint64_t history;    /**< 它经历过的操作的散列值 */
  long value;          /**< 锁的持有者、信号量的计数等等 */
  long count;          /**< 锁被拿了几次，屏障前到了几个线程 */
  bool is_coveted;     /**< 有人试过这把锁，没有拿到 */
  struct clock released; /**< 通过它同步的线程能得到的时钟 */
};

void shadow_reset(void);
struct cell* shadow_of(const void* address);
void shadow_order(struct cell* cell);
void shadow_order_within(const void* address, size_t size);
void shadow_acquire(const struct cell* cell);
void shadow_release(struct cell* cell);

/* ---- buffer.c ---- */
void buffer_push(void* address, size_t size, uint64_t value,
                 const struct clock* released);
void buffer_land(void);
const struct store* buffer_find(const void* address, size_t size);

/* ---- idle.c ---- */
void idle_reset(void);
void idle_note_change(void);
void idle_note_access(const void* address, enum access how);
void idle_note_progress(void);
_Noreturn void idle_forever(void);
bool idle_wait(void);
void idle_give_way(void);
