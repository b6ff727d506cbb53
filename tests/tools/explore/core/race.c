/**
 * @file
 * @brief 记着每个地址被谁碰过，由此发现数据竞争和释放后使用。
 *
 * 两次访问来自不同的线程，至少有一次是写，不都是原子操作，又没有同步给它们定下先后，
 * 就是数据竞争。先后由向量时钟判断，所以两次访问不必恰好挨在一起。
 *
 * 一次执行的大半是在重走上一次的路。那一段已经查过，记录也还留着；要撤销的只是分手之后的。
 */
#include <core.h>

/** 一次执行最多改动多少次记录；最多容忍几个地址上的竞争。 */
enum { MAX_EDITS = 1 << 17, RECORDS = 2 * MAX_EDITS, MAX_TOLERATED = 32 };

/** 以地址为键的散列表。 */
static struct record {
  struct clock accessed[4]; /**< 各个线程最近一次以各种方式访问它的时刻 */
  const void* address; /**< NULL 表示空位 */
  bool is_freed;       /**< 内存已经释放 */
} records[RECORDS];

/** 对 records 的改动，最早的在前。 */
static struct edit {
  struct record before, *where; /**< 原来的样子，和它的位置 */
  int depth;                    /**< 当时走过了几个岔口 */
} edits[MAX_EDITS];

static int edit_count;                     /**< edits 的长度 */
static uintptr_t tolerated[MAX_TOLERATED]; /**< 已知有竞争的地址 */
static int tolerated_count;                /**< tolerated 的长度 */

/** 忘掉上一次执行里，这一次不会重走的那一段。 */
void race_rewind(void) {
  while (edit_count > 0 && !search_retraces(edits[edit_count - 1].depth)) {
    const struct edit* last = &edits[--edit_count];
    *last->where = last->before;
  }
}

/** 不再报告这个地址上的竞争，而是把每次读写都当成调度点，看它会造成什么后果。 */
void race_tolerate(uintptr_t address) {
  if (tolerated_count < MAX_TOLERATED)
    tolerated[tolerated_count++] = address;
}

/** 这个地址上的竞争是否已知。 */
bool race_is_tolerated(const void* address) {
  for (int i = 0; i < tolerated_count; i++)
    if (tolerated[i] == (uintptr_t)address)
      return true;
  return false;
}

/** earlier 里的各次访问，是否都发生在此之前？不是就失败。 */
static void check_ordered(const void* address, const struct clock* earlier) {
  for (int i = 0; i < thread_count; i++)
    if (earlier->of[i] > self->clock.of[i] && !race_is_tolerated(address))
      fail("race", address, i, "");
}

/** 检查对一个地址的访问，并把它记下。 */
static void check(const void* address, enum access how) {
  size_t i = (uintptr_t)address % RECORDS;
  while (records[i].address != NULL && records[i].address != address)
    i = (i + 4099) % RECORDS;
  struct record* record = &records[i];

  if (record->is_freed)
    fail("freed", address, 0, "");
  for (unsigned earlier = 0; earlier < 4; earlier++)
    if (((how | earlier) & WRITE) && !(how & earlier & ATOMIC))
      check_ordered(address, &record->accessed[earlier]);

  uint16_t* latest = &record->accessed[how % 4].of[self->id];
  if (*latest == self->clock.of[self->id] && how != FREE)
    return;
  if (edit_count == MAX_EDITS)
    fail("unsupported", NULL, 0, "这么多内存");
  edits[edit_count++] = (struct edit){*record, record, search_depth()};
  record->address = address;
  record->is_freed = how == FREE;
  *latest = self->clock.of[self->id];
}

/** 检查对连续 span 个地址的访问。 */
void race_check(const void* address, size_t span, enum access how) {
  if (!search_retraces(search_depth()))
    for (size_t i = 0; i < span; i++)
      check((const char*)address + i, how);
}
