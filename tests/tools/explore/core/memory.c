/**
 * @file
 * @brief 被测代码的内存：全局变量、各个线程的栈和线程局部存储，还有堆。
 *
 * 它们的地址每次运行都一样，搜索时记下的地址，重放时才还能用。
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <core.h>

/** 全局变量以外的内存。只有碰过的页才真的占地方。 */
struct arena {
  char stacks[MAX_THREADS][STACK_SIZE];  /**< 栈 */
  char locals[MAX_THREADS][LOCALS_SIZE]; /**< 线程局部存储 */
  char heap[1 << 30];                    /**< 堆，从不复用 */
};

/** 堆上每一块的前面。 */
struct header {
  const void* block; /**< 这一块的地址，用来认出不是分配来的指针 */
  size_t size;       /**< 它的大小 */
};

static struct arena* arena;   /**< 见 struct arena */
static size_t heap_used;      /**< 堆用了多少 */
static char* initial_globals; /**< 全局变量的初值 */

/** 程序可以没有全局变量，这一节却不能没有。 */
__attribute__((used, section("subject"))) static long placeholder;

/** 全局变量一共多大。 */
static size_t globals_size(void) {
  return (size_t)(subject_end - subject_start);
}

/** 要一段清零的地址空间，最好在 where。 */
static void* reserve(uintptr_t where, size_t size) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  void* memory = mmap((void*)where, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    perror("探索器要几 GB 的地址空间，请放宽 ulimit -v");
    exit(EXIT_FAILURE);
  }
  return memory;
}

/** 在第一次执行之前调用一次。 */
void memory_setup(void) {
  arena = reserve(UINT64_C(1) << 36, sizeof(*arena));
  initial_globals = reserve(0, globals_size());
  memcpy(initial_globals, subject_start, globals_size());
}

/** 把全局变量和堆恢复原状。 */
void memory_reset(void) {
  effort += (long)(globals_size() + heap_used) / 32;
  memcpy(subject_start, initial_globals, globals_size());
  memset(arena->heap, 0, heap_used);
  heap_used = 0;
}

/** 一张清零的表，被测代码的每个字在里面占 bytes_per_word 个字节。 */
void* memory_table(size_t bytes_per_word) {
  size_t words = (sizeof(*arena) + globals_size()) / sizeof(long) + 2;
  return reserve(0, words * bytes_per_word);
}

/** 这个地址在 memory_table 里的下标。不是被测代码的内存，就是 -1。 */
long memory_word(const void* address) {
  uintptr_t at = (uintptr_t)address, globals = (uintptr_t)subject_start;
  if (memory_stack_owner(address) >= 0 &&
      (at - (uintptr_t)arena) % STACK_SIZE < GUARD_SIZE)
    return -1;
  if (at - (uintptr_t)arena < sizeof(*arena))
    return (long)((at - (uintptr_t)arena) / sizeof(long));
  if (at - globals < globals_size())
    return (long)((sizeof(*arena) + at) / sizeof(long) -
                  globals / sizeof(long));
  return -1;
}

/** 线程的栈的低端。 */
char* memory_stack(int thread) {
  return arena->stacks[thread];
}

/** 放线程局部存储的地方。 */
char* memory_locals(int thread) {
  return arena->locals[thread];
}

/** 这个地址在哪个线程的栈上。不在栈上就是 -1。 */
int memory_stack_owner(const void* address) {
  uintptr_t offset = (uintptr_t)address - (uintptr_t)arena->stacks;
  return offset < sizeof(arena->stacks) ? (int)(offset / STACK_SIZE) : -1;
}

/** 这个地址是否在堆用过的那一段里。 */
bool memory_is_heap(const void* address) {
  return (uintptr_t)address - (uintptr_t)arena->heap < heap_used;
}

/** 分配一块清零的内存，后面留一点空隙。堆不够了就返回 NULL。 */
void* memory_allocate(size_t size, size_t alignment) {
  const size_t gap = 32, room = sizeof(arena->heap) - gap;
  size_t start = heap_used + sizeof(struct header);
  start += -start % alignment;
  if (start > room || size > room - start)
    return NULL;

  char* block = arena->heap + start;
  ((struct header*)block)[-1] = (struct header){block, size};
  heap_used = start + size + gap;
  return block;
}

/** 这一块有多大。不是 memory_allocate 给的就是 -1。 */
long memory_block_size(const void* block) {
  if (!memory_is_heap(block))
    return -1;
  const struct header* header = (const struct header*)block - 1;
  return header->block == block ? (long)header->size : -1;
}
