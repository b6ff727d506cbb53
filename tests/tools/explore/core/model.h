/**
 * @file
 * @brief 各个替身共用的东西。
 *
 * 被测代码对 f 的调用，在链接前被改成了对 model_f 的调用。要让探索器认识一个新函数，
 * 写一个这样的替身就够了。
 */
#pragma once

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <threads.h>
#include <time.h>

#include <core.h>

/* 替身只由改过名的目标文件调用，用不着原型。 */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/**
 * 记下被测代码是从哪里调用这个替身的，栈用到了哪里。不能用帧指针：在 aarch64 上，gcc 把
 * 替身自己的局部变量放在它的上面。
 */
#define ENTER() model_enter(__builtin_return_address(0), __builtin_dwarf_cfa())

/** name 的替身就是 other 的替身。 */
#define ALIAS(name, other) \
  extern __typeof__(model_##other) model_##name \
      __attribute__((alias("model_" #other)))

/** 定义一个只有一句话的替身。 */
#define MODEL(type, name, parameters, result) \
  type model_##name parameters { \
    ENTER(); \
    return result; \
  }

/** 同上，但参数个数不定：format 后面的参数在 list 里。 */
#define VARIADIC(name, parameters, result) \
  int model_##name parameters { \
    va_list list; \
    ENTER(); \
    va_start(list, format); \
    int count = result; \
    va_end(list); \
    return count; \
  }

/** 不必等任何条件的一步。 */
#define STEP(name, target) ((struct step){.op = (name), .object = (target)})

/* 被测代码的机器码都在 code 这一节里。 */
extern const char code_start[] __asm__("__start_code"); /**< 起点 */
extern const char code_end[] __asm__("__stop_code");    /**< 终点 */

/** 见 ENTER。替身调用别的替身时，位置不变。 */
static inline void model_enter(const char* caller, const char* stack_end) {
  if (caller >= code_start && caller < code_end) {
    self->frames[top_frame(self)] = caller;
    self->stack_end = stack_end;
  }
}

/** 替身回头调用被测代码，回来之后位置不变。 */
static inline void model_call(void (*callback)(void)) {
  const char* caller = self->frames[top_frame(self)];
  const char* stack_end = self->stack_end;
  callback();
  model_enter(caller, stack_end);
}

/** 把错误码换成 threads.h 的。在 glibc 里，它只是 pthread 的另一套名字。 */
static inline int thrd_result(int error) {
  if (error == EBUSY || error == ETIMEDOUT)
    return error == EBUSY ? thrd_busy : thrd_timedout;
  return error == 0 ? thrd_success : thrd_error;
}

/** 把 timespec 换成纳秒。远得放不下的，算作一百多年以后。 */
static inline uint64_t nanoseconds(const struct timespec* time) {
  uint64_t seconds = time->tv_sec < 0 ? 0 : (uint64_t)time->tv_sec;
  return (seconds < UINT32_MAX ? seconds : UINT32_MAX) * 1000000000 +
         (uint64_t)time->tv_nsec;
}

/** 把 timespec 换成 step.deadline。0 另有含义，所以过去的时刻都算现在。 */
static inline uint64_t deadline_at(const struct timespec* time) {
  return nanoseconds(time) > now ? nanoseconds(time) : now;
}

/* ---- model.c ---- */
void model_reset(void);
bool model_step(struct step step);
bool model_quiet_step(struct step step);
void model_look(const char* op, const void* object);
void model_load(const void* address);
bool model_delays(const void* address, bool would_change);
void model_drain(void);
void model_yield(void);
void model_count_work(long amount);
void model_access(const void* address, size_t size, enum access how);

/* ---- model_object.c ---- */
struct cell* object_use(const char* op, const void* object, long value);
int object_initialize(void* object, long value);
int object_destroy(void* object);

/* ---- model_lock.c ---- */
long lock_drop_for_wait(const void* mutex, const void* cond);
void lock_retake(const char* op, const void* mutex, const void* cond,
                 long count);

/* ---- model_memory.c ---- */
void* model_malloc(size_t size);
void model_free(void* block);
void model_release(const void* address, size_t size);

/* ---- model_thread.c ---- */
void model_live(void);
struct thread* model_thread_of(pthread_t id);

/* ---- model_files.c ---- */
void files_reset(void);
FILE* files_use(FILE* file);

/* ---- model_stdio.c ---- */
size_t model_fwrite(const void* data, size_t size, size_t count, FILE* file);

/* ---- model_process.c ---- */
void process_reset(void);
void* process_main(void* arguments);
void process_leave_outermost(void);
