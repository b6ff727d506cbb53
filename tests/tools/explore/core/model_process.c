/**
 * @file
 * @brief 进程的一生：调用 main，随机数，以及各种结束的方式。
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <model.h>

/** 最多登记几个退出时要调用的函数。 */
#define MAX_HANDLERS 32

/** 没有参数的函数。 */
typedef void (*procedure)(void);

/* 被测代码的 main，以及它标为 constructor 和 destructor 的函数。场景没有这些。 */
__attribute__((weak)) extern int subject_main(int count, char** arguments,
                                              char** environment);
__attribute__((weak)) extern const procedure __start_constructors[],
    __stop_constructors[];
__attribute__((weak)) extern const procedure __start_destructors[],
    __stop_destructors[];

/** 这次执行里进程的状态。 */
static struct process {
  procedure handlers[MAX_HANDLERS]; /**< 退出时要调用的函数 */
  int handler_count;                /**< handlers 的长度 */
  bool is_in_main;                  /**< main 还没有返回 */
  bool is_seeded;                   /**< 随机数已经回到了起点 */
} process;

/** 忘掉上一次执行。 */
void process_reset(void) {
  process.handler_count = 0;
  process.is_in_main = process.is_seeded = false;
  optind = 1;
}

/** 登记一个退出时要调用的函数。 */
int model_atexit(procedure handler) {
  if (process.handler_count == MAX_HANDLERS)
    return -1;
  process.handlers[process.handler_count++] = handler;
  return 0;
}

/** 结束进程。 */
static _Noreturn void terminate(int status) {
  if ((uint8_t)status != 0)
    fail("status", NULL, (uint8_t)status, "");
  scheduler_end();
}

/** 调用登记过的函数，再结束进程。 */
static _Noreturn void clean_up(int status) {
  process.is_in_main = false;
  while (process.handler_count > 0)
    model_call(process.handlers[--process.handler_count]);
  terminate(status);
}

/** 就要结束进程了。场景测的是一个库，它不该这样做。 */
static void prepare_to_quit(void) {
  if (!rules.is_program)
    fail("crash", NULL, 0, "调用了 exit");
  model_drain();
  scheduler_linger();
}

/** 正常地结束进程。 */
_Noreturn void model_exit(int status) {
  ENTER();
  prepare_to_quit();
  clean_up(status);
}

/** 立即结束进程。 */
_Noreturn void model__exit(int status) {
  ENTER();
  prepare_to_quit();
  terminate(status);
}

/** 线程最外层的函数就要返回了。是 main 的话，趁它的局部变量还在，让别的线程先走。 */
void process_leave_outermost(void) {
  model_drain();
  if (self->id == 0 && process.is_in_main)
    prepare_to_quit();
}

/** 程序的主线程。参数先抄到它的堆上，因为程序可能改写它们。 */
void* process_main(void* arguments) {
  char** originals = arguments;
  int count = 0;
  while (originals[count] != NULL)
    count++;
  char** own = memory_allocate(sizeof(char*) * ((size_t)count + 1), 16);
  for (int i = 0; i < count; i++) {
    size_t size = strlen(originals[i]) + 1;
    own[i] = memcpy(memory_allocate(size, 16), originals[i], size);
  }

  for (const procedure* p = __start_destructors; p < __stop_destructors; p++)
    model_atexit(*p);
  for (const procedure* p = __start_constructors; p < __stop_constructors; p++)
    (*p)();
  process.is_in_main = true;
  clean_up(subject_main(count, own, environ));
}

/** 空的死循环里没有任何插桩，report/program.py 在里面添了对它的调用。 */
void model_empty_loop(void) {
  ENTER();
  model_drain();
  idle_forever();
}

/** 终止进程。 */
void model_abort(void) {
  ENTER();
  fail("crash", NULL, 0, "调用了 abort");
}

/** assert 不成立。 */
void model___assert_fail(const char* expression) {
  ENTER();
  fail("assert", NULL, false, expression);
}

/** 没有替身的函数都落到这里。caller 是调用它的位置。 */
void model_missing(const char* name, const void* caller) {
  self->frames[top_frame(self)] = caller;
  fail("unknown", NULL, 0, name);
}

/** 随机数就是 C 库的，只是每次执行都从头开始。 */
static void seed_once(void) {
  if (!process.is_seeded) {
    srandom(1);
    seed48((unsigned short[3]){0});
    effort += 500;
  }
  process.is_seeded = true;
  idle_note_progress();
}

/** 换一个种子。 */
void model_srandom(unsigned seed) {
  seed_once();
  srandom(seed);
}

/** 换 drand48 的种子。 */
void model_srand48(long seed) {
  seed_once();
  srand48(seed);
}

/** 下一个随机数。谁先来谁先得，所以它是线程的经历。 */
long model_random(void) {
  seed_once();
  long value = random();
  remember((uint64_t)value);
  return value;
}

/** 0 到 1 之间的下一个随机数。 */
double model_drand48(void) {
  seed_once();
  double value = drand48();
  remember((uint64_t)(value * (double)INT64_MAX));
  return value;
}

/** 种子由调用者保管的随机数。 */
int model_rand_r(unsigned* seed) {
  ENTER();
  model_access(seed, sizeof(*seed), WRITE);
  return rand_r(seed);
}

ALIAS(rand, random);
ALIAS(srand, srandom);
