/**
 * @file
 * @brief 纤程：各有各的栈，轮流使用同一个真正的线程。
 *
 * swapcontext 每次都要进内核，所以只用它踏上新栈，此后的切换都用 _longjmp。
 * _FORTIFY_SOURCE 不许它跳到别的栈上，所以编译时要关掉。
 */
#include <errno.h>
#include <setjmp.h>
#include <stdint.h>
#include <ucontext.h>

#include <core.h>

static char stacks[MAX_THREADS][256 << 10]; /**< 各个纤程的栈 */
static jmp_buf starts[MAX_THREADS];         /**< 各个纤程的起点 */
static jmp_buf pauses[MAX_THREADS + 1];     /**< 各个纤程停在哪里 */
static jmp_buf* resumes[MAX_THREADS + 1]; /**< 下次从起点还是从停下处继续 */
static ucontext_t creator;                /**< fiber_setup 的现场 */
static void (*fiber_entry)(void); /**< 纤程的入口，不会返回 */

/** 在新栈上记下起点就回去。以后每次跳到起点，都是一个崭新的纤程。 */
static void mark_start(int fiber) {
  if (_setjmp(starts[fiber]) == 0)
    setcontext(&creator);
  fiber_entry();
}

/** 准备好一个纤程的栈和起点。 */
static void prepare_fiber(int fiber) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = stacks[fiber];
  context.uc_stack.ss_size = sizeof(stacks[fiber]);
  makecontext(&context, (void (*)(void))mark_start, 1, fiber);
  swapcontext(&creator, &context);
}

/** 准备好所有纤程，它们都从 entry 开始执行。 */
void fiber_setup(void (*entry)(void)) {
  fiber_entry = entry;
  for (int fiber = 0; fiber < MAX_THREADS; fiber++)
    prepare_fiber(fiber);
}

/** 让纤程下次从头开始。 */
void fiber_rewind(int fiber) {
  resumes[fiber] = &starts[fiber];
}

/** 停下 from，继续 to。有人切换回 from 时才返回。 */
void fiber_switch(int from, int to) {
  int saved_errno = errno;
  resumes[from] = &pauses[from];
  if (_setjmp(pauses[from]) == 0)
    _longjmp(*resumes[to], 1);
  errno = saved_errno;
}

/** 这个地址是否在某个纤程的栈上。 */
bool fiber_owns(const void* address) {
  return (uintptr_t)address - (uintptr_t)stacks < sizeof(stacks);
}
