/**
 * @file
 * @brief 记着每个字被谁碰过，由此发现数据竞争和释放后使用。
 *
 * 两次访问来自不同的线程，至少有一次是写，不都是原子操作，又没有同步给它们定下先后，
 * 就是数据竞争。先后由向量时钟判断，所以两次访问不必恰好挨在一起。
 *
 * 一次执行的大半是在重走上一次的路。那一段已经查过，记录也还留着；要撤销的只是分手之后的。
 */
#include <core.h>

/** 一次执行最多改动多少次记录；最多容忍几个地址上的竞争，满了就不再报告任何竞争。 */
enum { MAX_EDITS = 1 << 24, MAX_TOLERATED = 24 };

/** 一次访问。同一个字的串成链表；下标是添上它的那次改动的序号，0 表示链尾。 */
static struct record {
  uint32_t next;   /**< 更早的一次 */
  uint32_t time;   /**< 那个线程的时钟 */
  uint32_t access; /**< 当时的 accesses */
  uint8_t thread;  /**< 哪个线程 */
  uint8_t how;     /**< 见 enum access */
  uint8_t bytes;   /**< 碰了字里的哪些字节，一位一个 */
} records[MAX_EDITS + 1];

/** 对链表的改动，最早的在前。 */
static struct edit {
  uint32_t* link;  /**< 改的是哪里 */
  uint32_t before; /**< 原来的值 */
  int depth;       /**< 当时走过了几个岔口 */
} edits[MAX_EDITS];

static uint32_t* latest;                   /**< 每个字的链表 */
static uint32_t edit_count;                /**< edits 的长度 */
static uintptr_t tolerated[MAX_TOLERATED]; /**< 已知有竞争的地址 */
static int tolerated_count;                /**< tolerated 的长度 */

/** 在第一次执行之前调用一次。 */
void race_setup(void) {
  latest = memory_table(sizeof(*latest));
}

/** 忘掉上一次执行里，这一次不会重走的那一段。 */
void race_rewind(void) {
  while (edit_count > 0 && !search_retraces(edits[edit_count - 1].depth)) {
    const struct edit* last = &edits[--edit_count];
    *last->link = last->before;
  }
}

/** 不再报告这个地址上的竞争，而是把每次读写都当成调度点，看它会造成什么后果。 */
void race_tolerate(uintptr_t address) {
  if (tolerated_count < MAX_TOLERATED)
    tolerated[tolerated_count++] = address;
}

/** 这段内存里第一个已知有竞争的地址；没有就是 NULL。 */
const void* race_tolerated_in(const void* address, size_t size) {
  for (int i = 0; i < tolerated_count; i++)
    if (tolerated[i] - (uintptr_t)address < size)
      return (const char*)address + (tolerated[i] - (uintptr_t)address);
  return NULL;
}

/** 改动链表，并记下怎样撤销。 */
static void relink(uint32_t* link, uint32_t value) {
  if (edit_count == MAX_EDITS)
    fail("unsupported", NULL, 0, "这么多内存");
  edits[edit_count++] = (struct edit){link, *link, search_depth()};
  *link = value;
}

/** 这两种访问不定下先后，就是竞争。 */
static bool conflicts(unsigned how, unsigned other) {
  return ((how | other) & WRITE) && !(how & other & ATOMIC);
}

/** 会和 earlier 竞争的访问，也都会和 later 竞争。 */
static bool covers(const struct record* later, const struct record* earlier) {
  return (earlier->bytes & ~later->bytes) == 0 &&
         (earlier->how & ~later->how & WRITE) == 0 &&
         (later->how & ~earlier->how & ATOMIC) == 0;
}

/** 那次访问是否确定发生在此之前。 */
static bool is_ordered(const struct record* earlier) {
  return earlier->time <= clock_of(&self->clock, earlier->thread);
}

/** 对 word 的这次访问，和先前的那一次相容吗？不相容就失败。 */
static void check_pair(const char* word, const struct record* access,
                       const struct record* earlier) {
  unsigned common = access->bytes & earlier->bytes;
  if (common == 0)
    return;
  const char* address = word + __builtin_ctz(common);
  bool is_race = conflicts(access->how, earlier->how) && !is_ordered(earlier) &&
                 race_tolerated_in(address, 1) == NULL &&
                 tolerated_count < MAX_TOLERATED;
  if (earlier->how != FREE && !is_race)
    return;
  trace_spare(earlier->access);
  fail(earlier->how == FREE ? "freed" : "race", address, earlier->thread, "");
}

/** 检查对一个字的访问，并把它记下；被它取代的记录就不必再留着。 */
static void check_word(const char* word, uint32_t* head, struct record access) {
  bool is_known = false;
  for (uint32_t i = *head; i != 0; i = records[i].next) {
    check_pair(word, &access, &records[i]);
    is_known |= records[i].thread == access.thread &&
                records[i].time == access.time && covers(&records[i], &access);
  }
  if (is_known && access.how != FREE)
    return;

  for (uint32_t* link = head; *link != 0;) {
    struct record* earlier = &records[*link];
    if (is_ordered(earlier) && covers(&access, earlier))
      relink(link, earlier->next);
    else
      link = &earlier->next;
  }
  access.next = *head;
  relink(head, edit_count + 1);
  records[edit_count] = access;
}

/** 检查对一段内存的访问。 */
void race_check(const void* address, size_t size, enum access how) {
  if (search_retraces(search_depth()))
    return;
  struct record access = {.time = self->clock.of[self->id],
                          .access = (uint32_t)accesses,
                          .thread = (uint8_t)self->id,
                          .how = (uint8_t)how};
  const char* end = (const char*)address + size;
  for (const char* at = address; at < end && memory_word(at) >= 0;) {
    const char* word = at - (uintptr_t)at % sizeof(long);
    const char* stop = end < word + sizeof(long) ? end : word + sizeof(long);
    access.bytes = (uint8_t)((1U << (stop - word)) - (1U << (at - word)));
    check_word(word, &latest[memory_word(at)], access);
    effort++;
    at = stop;
  }
}
