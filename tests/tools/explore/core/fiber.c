/**
 * @file
 * @brief 纤程：各有各的栈，轮流使用同一个真正的线程。
 *
 * swapcontext 每次都要进内核，所以只用它踏上新栈，此后的切换都用 _longjmp。
 * _FORTIFY_SOURCE 不许它跳到别的栈上，所以编译时要关掉。
 */
#include <errno.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <core.h>

static jmp_buf starts[MAX_THREADS];     /**< 各个纤程的起点 */
static jmp_buf pauses[MAX_THREADS + 1]; /**< 各个纤程停在哪里 */
static jmp_buf* resumes[MAX_THREADS + 1]; /**< 下次从起点还是从停下处继续 */
static ucontext_t creator;                /**< prepare_fiber 的现场 */
static void (*fiber_entry)(void); /**< 纤程的入口，不会返回 */

/** 在新栈上记下起点就回去。以后每次跳到起点，都是一个崭新的纤程。 */
static void mark_start(int fiber) {
  if (_setjmp(starts[fiber]) == 0)
    setcontext(&creator);
  fiber_entry();
}

/** 纤程的栈从哪里往下长。各个栈错开一点，不然它们会挤在缓存的同一组里。 */
char* fiber_stack_top(int fiber) {
  return memory_stack(fiber) + STACK_SIZE - (size_t)fiber % 4 * 1024;
}

/** 准备好一个纤程的栈和起点。 */
static void prepare_fiber(int fiber) {
  ucontext_t context;
  mprotect(memory_stack(fiber), GUARD_SIZE, PROT_NONE);
  getcontext(&context);
  context.uc_stack.ss_sp = memory_stack(fiber);
  context.uc_stack.ss_size =
      (size_t)(fiber_stack_top(fiber) - memory_stack(fiber));
  makecontext(&context, (void (*)(void))mark_start, 1, fiber);
  swapcontext(&creator, &context);
}

/** 所有纤程都从 entry 开始执行。 */
void fiber_setup(void (*entry)(void)) {
  fiber_entry = entry;
}

/** 让纤程下次从头开始。 */
void fiber_rewind(int fiber) {
  if (resumes[fiber] == NULL)
    prepare_fiber(fiber);
  resumes[fiber] = &starts[fiber];
}

/** 停下 from，继续 to。有人切换回 from 时才返回。 */
void fiber_switch(int from, int to) {
  int saved_errno = errno;
  resumes[from] = &pauses[from];
  if (_setjmp(pauses[from]) == 0) {
    locals_switch(to);
    _longjmp(*resumes[to], 1);
  }
  errno = saved_errno;
}
