/**
 * @file
 * @brief 每个同步对象的影子：它的状态、经历和时钟。
 */
#include <core.h>

/** 一次执行最多有几个影子；散列表比它大一倍。 */
enum { MAX_CELLS = 1 << 16, SLOTS = 2 * MAX_CELLS };

static struct cell cells[MAX_CELLS]; /**< 按第一次用到的先后排列 */
static size_t cell_count;            /**< cells 的长度 */

/** 以地址为键的散列表。 */
static struct slot {
  unsigned run;  /**< 属于第几次执行；不是这一次的就算空位 */
  unsigned cell; /**< cells 的下标 */
} slots[SLOTS];

static unsigned run; /**< 这是第几次执行 */

/** 忘掉上一次执行。 */
void shadow_reset(void) {
  cell_count = 0;
  run++;
}

/** 这个地址在散列表里的位置，或者该放它的空位。 */
static struct slot* slot_of(const void* address) {
  size_t i = (uintptr_t)address % SLOTS;
  while (slots[i].run == run && cells[slots[i].cell].address != address)
    i = (i + 4099) % SLOTS;
  return &slots[i];
}

/** 找到地址的影子，没有就新建。 */
struct cell* shadow_of(const void* address) {
  struct slot* slot = slot_of(address);
  if (slot->run == run)
    return &cells[slot->cell];
  if (cell_count == MAX_CELLS)
    fail("unsupported", NULL, 0, "这么多锁和原子变量");

  *slot = (struct slot){run, (unsigned)cell_count};
  struct cell* cell = &cells[cell_count++];
  cell->address = address;
  cell->history = 0;
  cell->value = cell->count = cell->released.width = 0;
  cell->is_coveted = false;
  return cell;
}

/** 把这一步排进对象的经历，也把对象的经历并入线程的经历。 */
void shadow_order(struct cell* cell) {
  remember(cell->history);
  cell->history = self->history;
}

/** 把这一步排进这段内存里每个用过的对象的经历。 */
void shadow_order_within(const void* address, size_t size) {
  for (size_t i = 0; i < size; i++) {
    const char* at = (const char*)address + i;
    if (slot_of(at)->run == run || race_tolerated_in(at, 1) != NULL)
      shadow_order(shadow_of(at));
  }
}

/** 别人通过这个对象交出的一切，都发生在我的下一步之前。 */
void shadow_acquire(const struct cell* cell) {
  clock_join(&self->clock, &cell->released);
}

/** 通过这个对象，交出我到此为止做过的一切。 */
void shadow_release(struct cell* cell) {
  clock_join(&cell->released, &self->clock);
  clock_tick(self);
}
