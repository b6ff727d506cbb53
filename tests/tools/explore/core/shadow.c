/**
 * @file
 * @brief 影子内存：记着每个地址被谁碰过，由此发现数据竞争和释放后使用。
 *
 * 两次访问来自不同的线程，至少有一次是写，不都是原子操作，又没有同步给它们定下先后，
 * 就是数据竞争。先后由向量时钟判断，所以两次访问不必恰好挨在一起。
 */
#include <stdalign.h>
#include <string.h>

#include <scheduler.h>
#include <shadow.h>
#include <trace.h>

/** 影子的个数。用到一半就不再接收新的地址。 */
#define CELLS (1U << 16)

/** 最多容忍几个地址上的竞争。 */
#define MAX_TOLERATED 32

static struct cell cells[CELLS];       /**< 以地址为键的散列表 */
static unsigned cells_used;            /**< 这次执行用了几个影子 */
static unsigned run;                   /**< 这是第几次执行 */
static alignas(64) char heap[1 << 20]; /**< 被测代码的堆，从不复用 */
static size_t heap_used;               /**< 堆用了多少 */
static uintptr_t tolerated[MAX_TOLERATED]; /**< 已知有竞争的地址 */
static int tolerated_count;                /**< tolerated 的长度 */

/* 被测代码的线程局部变量，如果有的话。被模拟的线程其实是同一个线程，分不开它们。 */
__attribute__((weak)) extern char locals_start[] __asm__("__start_locals");
__attribute__((weak)) extern char locals_end[] __asm__("__stop_locals");

/** 忘掉上一次执行。 */
void shadow_reset(void) {
  memset(heap, 0, heap_used);
  heap_used = cells_used = 0;
  run++;
}

/** 不再报告这个地址上的竞争，而是把每次读写都当成调度点，看它会造成什么后果。 */
void shadow_tolerate(uintptr_t address) {
  if (tolerated_count < MAX_TOLERATED)
    tolerated[tolerated_count++] = address;
}

/** 这个地址上的竞争是否已知。 */
static bool is_tolerated(const void* address) {
  for (int i = 0; i < tolerated_count; i++)
    if (tolerated[i] == (uintptr_t)address)
      return true;
  return false;
}

/** 这个地址是否在被测代码的全局变量、堆或栈里。 */
static bool is_subject(const void* address) {
  uintptr_t at = (uintptr_t)address;
  return (at >= (uintptr_t)subject_start && at < (uintptr_t)subject_end) ||
         at - (uintptr_t)heap < sizeof(heap) || fiber_owns(address);
}

/** 找到地址的影子，没有就新建。 */
struct cell* shadow_of(const void* address) {
  size_t i = (uintptr_t)address % CELLS;
  while (cells[i].run == run && cells[i].address != address)
    i = (i + 4099) % CELLS;
  if (cells[i].run != run) {
    if (++cells_used > CELLS / 2)
      fail("unsupported", NULL, 0, "这么多内存");
    cells[i] = (struct cell){.address = address, .run = run};
  }
  return &cells[i];
}

/** 以 earlier 的方式访问过这个地址的线程，是否都发生在此之前？不是就失败。 */
static inline void check_ordered(const struct cell* cell, unsigned earlier) {
  if (clock_covers(&self->clock, &cell->accessed[earlier]))
    return;
  for (int i = 0; i < thread_count; i++)
    if (cell->accessed[earlier].of[i] > self->clock.of[i] &&
        !is_tolerated(cell->address))
      fail("race", cell->address, i, "");
}

/** 检查一次访问，并把它记下。 */
void shadow_check(struct cell* cell, enum access how) {
  if (cell->is_freed)
    fail("freed", cell->address, 0, "");
#pragma GCC unroll 4
  for (unsigned earlier = 0; earlier < 4; earlier++)
    if (((how | earlier) & WRITE) && !(how & earlier & ATOMIC))
      check_ordered(cell, earlier);
  cell->accessed[how].of[self->id] = self->clock.of[self->id];
}

/** 把这一步排进对象的经历，也把对象的经历并入线程的经历。 */
void shadow_order(struct cell* cell) {
  self->history = cell->history = mix(self->history, cell->history);
}

/** 一次普通的读写。不超过一个字的变量只看它的首地址，更大的逐字节看。 */
void shadow_access(const void* address, size_t size, enum access how) {
  const char* op = how == WRITE ? "write" : "read";
  size_t span = size > sizeof(long) ? size : 1;

  if ((const char*)address >= locals_start && (const char*)address < locals_end)
    fail("unsupported", NULL, 0, "线程局部变量");
  if (!is_subject(address))
    return;
  for (const char* at = address; at < (const char*)address + span; at++) {
    if (is_tolerated(at)) {
      scheduler_await((struct step){.op = op, .object = at});
      shadow_order(shadow_of(at));
    }
  }
  trace_watch(address, size);
  trace(op, address, (long)size);
  for (const char* at = address; at < (const char*)address + span; at++)
    shadow_check(shadow_of(at), how);
}

/** 别人通过这个对象交出的一切，都发生在我的下一步之前。 */
void shadow_acquire(const struct cell* cell) {
  clock_join(&self->clock, &cell->released);
}

/** 通过这个对象，交出我到此为止做过的一切。 */
void shadow_release(struct cell* cell) {
  clock_join(&cell->released, &self->clock);
  self->clock.of[self->id]++;
}

/** 分配一块清零的内存，大小记在它的影子里。 */
void* shadow_allocate(size_t size) {
  if (size >= sizeof(heap) - heap_used)
    fail("unsupported", NULL, 0, "这么多内存");
  char* block = heap + heap_used;
  heap_used += (size / 64 + 1) * 64;
  shadow_of(block - 1)->value = (long)size;
  self->history = mix(self->history, heap_used);
  trace("allocate", block, (long)size);
  return block;
}

/** 释放一段内存。这算一次写，此后谁也不能再碰它。 */
void shadow_free(const void* address, size_t size) {
  scheduler_await((struct step){.op = "free", .object = address});
  trace("free", address, (long)size);
  for (const char* at = address; at < (const char*)address + size; at++) {
    struct cell* cell = shadow_of(at);
    shadow_check(cell, WRITE);
    if (cell->history != 0 || is_tolerated(at))
      shadow_order(cell);
    cell->is_freed = true;
  }
}
