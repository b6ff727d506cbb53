/**
 * @file
 * @brief 被测代码的内存：它的堆，普通的读写，以及每个同步对象的影子。
 */
#include <stdalign.h>
#include <string.h>

#include <core.h>

/** 影子的个数。用到一半就不再接收新的地址。 */
#define CELLS (1U << 16)

static struct cell cells[CELLS];       /**< 以地址为键的散列表 */
static unsigned cells_used;            /**< 这次执行用了几个影子 */
static unsigned run;                   /**< 这是第几次执行 */
static alignas(64) char heap[1 << 20]; /**< 被测代码的堆，从不复用 */
static size_t heap_used;               /**< 堆用了多少 */

/* 被测代码的线程局部变量，如果有的话。被模拟的线程其实是同一个线程，分不开它们。 */
__attribute__((weak)) extern char locals_start[] __asm__("__start_locals");
__attribute__((weak)) extern char locals_end[] __asm__("__stop_locals");

/** 忘掉上一次执行。 */
void shadow_reset(void) {
  memset(heap, 0, heap_used);
  heap_used = cells_used = 0;
  run++;
  race_rewind();
}

/** 这个地址是否在被测代码的全局变量、堆或栈里。 */
static bool is_subject(const void* address) {
  uintptr_t at = (uintptr_t)address;
  return (at >= (uintptr_t)subject_start && at < (uintptr_t)subject_end) ||
         at - (uintptr_t)heap < sizeof(heap) || fiber_owns(address);
}

/** 这个地址的影子，或者该放它的空位。 */
static struct cell* slot_of(const void* address) {
  size_t i = (uintptr_t)address % CELLS;
  while (cells[i].run == run && cells[i].address != address)
    i = (i + 4099) % CELLS;
  return &cells[i];
}

/** 找到地址的影子，没有就新建。 */
struct cell* shadow_of(const void* address) {
  struct cell* cell = slot_of(address);
  if (cell->run != run) {
    if (++cells_used > CELLS / 2)
      fail("unsupported", NULL, 0, "这么多内存");
    *cell = (struct cell){.address = address, .run = run};
  }
  return cell;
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
    if (race_is_tolerated(at)) {
      scheduler_await((struct step){.op = op, .object = at});
      shadow_order(shadow_of(at));
    }
  }
  trace_watch(address, size);
  trace(op, address, (long)size);
  race_check(address, span, how);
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

/** 释放一段内存。 */
void shadow_free(const void* address, size_t size) {
  scheduler_await((struct step){.op = "free", .object = address});
  trace("free", address, (long)size);
  race_check(address, size, FREE);
  for (const char* at = address; at < (const char*)address + size; at++) {
    const struct cell* cell = slot_of(at);
    if ((cell->run == run && cell->history != 0) || race_is_tolerated(at))
      shadow_order(shadow_of(at));
  }
}
