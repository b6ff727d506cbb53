/**
 * @file
 * @brief 线程的替身：创建、结束、等待，以及线程私有的键。
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <model.h>

/** 一次执行最多创建几个键。 */
#define MAX_KEYS 128

/** 各个键的析构函数。影子的 value 是创建过几个键。 */
static void (*destructors[MAX_KEYS])(void*);

/** 各个线程给各个键的值，放在影子的 value 里，每次执行自动归零。 */
static char key_values[MAX_THREADS][MAX_KEYS];

/** 编号加一就是 pthread_t，因为有的程序拿 0 表示“没有线程”。 */
pthread_t model_pthread_self(void) {
  return (pthread_t)self->id + 1;
}

/** pthread_t 指的是哪个线程。 */
struct thread* model_thread_of(pthread_t id) {
  if (id == 0 || id > (pthread_t)thread_count)
    fail("misuse", NULL, 0, "用了一个不存在的线程");
  return &threads[id - 1];
}

/** 创建一个键。 */
int model_pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) {
  ENTER();
  model_step(STEP("key", destructors));
  long* count = &shadow_of(destructors)->value;
  if (*count == MAX_KEYS)
    fail("unsupported", NULL, 0, "这么多线程私有的键");
  destructors[*count] = destructor;
  pthread_key_t created = (pthread_key_t)(*count)++;
  model_access(key, sizeof(*key), WRITE);
  *key = created;
  return 0;
}

/** 删除一个键：不再调用它的析构函数。 */
int model_pthread_key_delete(pthread_key_t key) {
  ENTER();
  model_step(STEP("key", destructors));
  destructors[key % MAX_KEYS] = NULL;
  return 0;
}

/** 当前线程给这个键的值。 */
void* model_pthread_getspecific(pthread_key_t key) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return (void*)shadow_of(&key_values[self->id][key % MAX_KEYS])->value;
}

/** 改写当前线程给这个键的值。 */
int model_pthread_setspecific(pthread_key_t key, const void* value) {
  shadow_of(&key_values[self->id][key % MAX_KEYS])->value = (long)value;
  idle_note_progress();
  return 0;
}

/** 把每个不是 NULL 的值交给它的析构函数。析构函数可能又设置别的值，所以要来几轮。 */
static void destroy_key_values(void) {
  pthread_key_t count = (pthread_key_t)shadow_of(destructors)->value;
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
    for (pthread_key_t key = 0; key < count; key++) {
      void* value = model_pthread_getspecific(key);
      model_pthread_setspecific(key, NULL);
      if (value != NULL && destructors[key] != NULL)
        destructors[key](value);
    }
  }
}

/** 结束当前线程。程序的线程可以带着锁走：只要没有人再要那把锁，就不算错。 */
_Noreturn void model_pthread_exit(void* result) {
  ENTER();
  destroy_key_values();
  model_drain();
  self->argument = result;
  self->finished = true;
  trace("exit", NULL, 0);
  if (self->locks_held > 0 && self->id != 0 && !rules.is_program)
    fail("abandoned", NULL, 0, "");
  scheduler_await((struct step){.op = "exit"});
  abort();
}

/** 每个线程的一生。 */
void model_live(void) {
  remember(0);
  errno = 0;
  model_pthread_exit(self->entry(self->argument));
}

/** 创建线程。 */
int model_pthread_create(pthread_t* id, const pthread_attr_t* attributes,
                         void* (*entry)(void*), void* argument) {
  ENTER();
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != NULL)
    pthread_attr_getdetachstate(attributes, &state);
  model_access(id, sizeof(*id), WRITE);
  model_step(STEP("create", threads));
  trace_watch(id, sizeof(*id));
  struct thread* child = scheduler_spawn(entry, argument);
  child->is_detached = state == PTHREAD_CREATE_DETACHED;
  *id = (pthread_t)child->id + 1;
  trace("create", child, child->id);
  trace_thread(child, "entry", NULL, (long)(uintptr_t)entry, "");
  return 0;
}

/** 等线程结束。 */
int model_pthread_join(pthread_t id, void** result) {
  ENTER();
  struct thread* other = model_thread_of(id);
  if (other == self || other->is_detached)
    return other->is_detached ? EINVAL : EDEADLK;
  model_step((struct step){"join", other, .until = &other->finished});
  if (other->is_joined)
    fail("misuse", NULL, 0, "第二次等同一个线程结束");
  other->is_joined = true;
  clock_join(&self->clock, &other->clock);
  trace("join", other, 0);
  if (result != NULL) {
    model_access(result, sizeof(*result), WRITE);
    *result = other->argument;
  }
  return 0;
}

/** 不再等这个线程。 */
int model_pthread_detach(pthread_t id) {
  ENTER();
  model_thread_of(id)->is_detached = true;
  return 0;
}

/** 让出 CPU。 */
int model_sched_yield(void) {
  ENTER();
  model_yield();
  return 0;
}
ALIAS(pthread_yield, sched_yield);

/** 等 threads.h 的线程结束。它的入口返回的是 int，只占返回值的低半部分。 */
int model_thrd_join(pthread_t id, int* result) {
  ENTER();
  int error = model_pthread_join(id, NULL);
  if (error == 0 && result != NULL) {
    model_access(result, sizeof(*result), WRITE);
    *result = (int)(intptr_t)model_thread_of(id)->argument;
  }
  return thrd_result(error);
}

MODEL(int, thrd_create, (pthread_t * id, void* (*entry)(void*), void* argument),
      model_pthread_create(id, NULL, entry, argument))
_Noreturn ALIAS(thrd_exit, pthread_exit);
ALIAS(thrd_current, pthread_self);
ALIAS(thrd_detach, pthread_detach);
ALIAS(thrd_yield, sched_yield);
ALIAS(tss_create, pthread_key_create);
ALIAS(tss_delete, pthread_key_delete);
ALIAS(tss_get, pthread_getspecific);
ALIAS(tss_set, pthread_setspecific);

/** 给别的线程起名，登记 fork 时要做的事，都不影响执行。 */
int model_pthread_setname_np(void) {
  return 0;
}
ALIAS(pthread_atfork, pthread_setname_np);

/** 进程号。不用真的那个，执行才每次都一样。 */
pid_t model_getpid(void) {
  return 1000;
}

/** 线程号。主线程的就是进程号。 */
pid_t model_gettid(void) {
  return model_getpid() + self->id;
}

/** 系统调用里，只认得取线程号的老写法。 */
long model_syscall(long number, ...) {
  ENTER();
  if (number != SYS_gettid)
    fail("unknown", NULL, 0, number == SYS_futex ? "futex" : "syscall");
  return model_gettid();
}

/** 给线程起名。起过名的线程数记在 thread_count 的影子里。 */
int model_prctl(int option, ...) {
  ENTER();
  if (option != PR_SET_NAME)
    fail("unsupported", NULL, 0, "prctl 的这种用法");
  model_step(STEP("name", &thread_count));
  trace("name", NULL, ++shadow_of(&thread_count)->value);
  return 0;
}
