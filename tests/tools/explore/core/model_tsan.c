/**
 * @file
 * @brief 接住编译器插进被测代码的调用。
 *
 * 加上 -fsanitize=thread，
 * 编译器就在每次读写、每个原子操作、每次进出函数的地方调用 __tsan_ 开头的函数。
 * 我们不链接 ThreadSanitizer，而是自己实现它们。
 */
#include <stdatomic.h>
#include <string.h>

#include <model.h>

/** 不需要初始化。 */
void model___tsan_init(void) {
}

/** 进入一个函数。 */
void model___tsan_func_entry(const void* caller) {
  self->frames[top_frame(self)] = caller;
  self->depth++;
  ENTER();
  effort++;
  trace_call();
}

/** 离开一个函数。返回的 0 会留在寄存器里，void main() 的退出状态因此也是 0。 */
int model___tsan_func_exit(void) {
  if (self->depth == 1) {
    ENTER();
    process_leave_outermost();
  }
  self->depth--;
  return 0;
}

/** 定义一种普通读写的入口。 */
#define PLAIN(name, parameters, size, how) \
  void model___tsan_##name parameters { \
    ENTER(); \
    model_access(address, size, how); \
  }

/** 定义某个大小的所有普通读写。 */
#define PLAIN_OF_SIZE(size) \
  PLAIN(read##size, (void* address), size, READ) \
  PLAIN(write##size, (void* address), size, WRITE) \
  PLAIN(unaligned_read##size, (void* address), size, READ) \
  PLAIN(unaligned_write##size, (void* address), size, WRITE)

PLAIN_OF_SIZE(1)
PLAIN_OF_SIZE(2)
PLAIN_OF_SIZE(4)
PLAIN_OF_SIZE(8)
PLAIN_OF_SIZE(16)
PLAIN(read_range, (void* address, size_t size), size, READ)
PLAIN(write_range, (void* address, size_t size), size, WRITE)

/** 这种内存序是否接收别人交出的东西。 */
static bool acquires(int order) {
  return order != memory_order_relaxed && order != memory_order_release;
}

/** 这种内存序是否交出自己做过的事。 */
static bool releases(int order) {
  return order >= memory_order_release;
}

/** 会写的原子操作之前的调度点。 */
static void before_atomic(const void* address, bool would_change) {
  if (would_change)
    model_step(STEP("update", address));
  else
    model_look("load", address);
}

/** 记下一次原子操作。内存序决定它能不能给别的读写定下先后。 */
static void record_atomic(const char* op, const void* address, size_t size,
                          int order) {
  struct cell* cell = shadow_of(address);
  bool reads = strcmp(op, "store") != 0;
  bool writes = strcmp(op, "load") != 0;

  trace_watch(address, size);
  trace(op, address, (long)size);
  if (reads)
    clock_join(acquires(order) ? &self->clock : &self->glimpsed,
               &cell->released);
  else
    cell->released.width = 0;
  race_check(address, size, writes ? ATOMIC | WRITE : ATOMIC);
  if (writes && releases(order))
    shadow_release(cell);
  else if (writes)
    clock_join(&cell->released, &self->fenced);
}

/** 原子的读。自己的写缓冲里有更新的值，就读那一个，也就谈不上和谁同步。 */
static uint64_t load(const void* address, size_t size, int order) {
  uint64_t value = 0;
  model_load(address);
  const struct store* own = buffer_find(address, size);
  if (own != NULL) {
    trace("load", address, (long)size);
    return own->value;
  }
  record_atomic("load", address, size, order);
  memcpy(&value, address, size);
  return value;
}

/** 原子的写。留在写缓冲里的那种，交出的是此刻的时钟，而不是落地时的。 */
static void store(void* address, size_t size, uint64_t value, int order) {
  bool would_change = memcmp(address, &value, size) != 0;
  if (order == memory_order_seq_cst || !model_delays(address, would_change)) {
    before_atomic(address, would_change || self->buffered > 0);
    record_atomic("store", address, size, order);
    memcpy(address, &value, size);
    return;
  }
  buffer_push(address, size, value,
              releases(order) ? &self->clock : &self->fenced);
  race_check(address, size, ATOMIC | WRITE);
  clock_tick(self);
}

/** 栅栏：让它前后的 relaxed 操作也能定下先后。seq_cst 的还会排空写缓冲。 */
void model___tsan_atomic_thread_fence(int order) {
  ENTER();
  if (order == memory_order_seq_cst)
    model_drain();
  if (acquires(order))
    clock_join(&self->clock, &self->glimpsed);
  if (releases(order)) {
    clock_copy(&self->fenced, &self->clock);
    clock_tick(self);
  }
}

/** 只约束编译器的栅栏，以及浮点数的原子运算之后补发的异常，都和别的线程无关。 */
void model___tsan_atomic_signal_fence(int unused) {
  (void)unused;
}
ALIAS(__atomic_feraiseexcept, __tsan_atomic_signal_fence);

/** 定义一种读改写，result 是要写入的值。 */
#define UPDATE(bits, name, result) \
  uint##bits##_t model___tsan_atomic##bits##_##name( \
      uint##bits##_t* at, uint##bits##_t value, int order) { \
    ENTER(); \
    model_drain(); \
    before_atomic(at, (uint##bits##_t)(result) != *at); \
    record_atomic("update", at, sizeof(*at), order); \
    uint##bits##_t old = *at; \
    *at = (uint##bits##_t)(result); \
    return old; \
  }

/** 定义一种比较并交换：gcc 传来期望值的地址，clang 传来期望值本身。 */
#define COMPARE(bits, name, parameter, expected, result) \
  uint##bits##_t model___tsan_atomic##bits##_compare_exchange_##name( \
      uint##bits##_t* at, uint##bits##_t parameter, uint##bits##_t value, \
      int order, int failure_order) { \
    ENTER(); \
    model_drain(); \
    before_atomic(at, *at == (expected)); \
    bool matches = *at == (expected); \
    record_atomic(matches ? "update" : "load", at, sizeof(*at), \
                  matches ? order : failure_order); \
    (expected) = *at; \
    *at = matches ? value : *at; \
    return result; \
  }

/** 定义某个宽度的所有原子操作。 */
#define ATOMIC_OF_WIDTH(bits) \
  uint##bits##_t model___tsan_atomic##bits##_load(uint##bits##_t* at, \
                                                  int order) { \
    ENTER(); \
    return (uint##bits##_t)load(at, sizeof(*at), order); \
  } \
  void model___tsan_atomic##bits##_store(uint##bits##_t* at, \
                                         uint##bits##_t value, int order) { \
    ENTER(); \
    store(at, sizeof(*at), value, order); \
  } \
  UPDATE(bits, exchange, value) \
  UPDATE(bits, fetch_add, *at + value) \
  UPDATE(bits, fetch_sub, *at - value) \
  UPDATE(bits, fetch_and, value&* at) \
  UPDATE(bits, fetch_or, *at | value) \
  UPDATE(bits, fetch_xor, *at ^ value) \
  UPDATE(bits, fetch_nand, ~(value & *at)) \
  COMPARE(bits, strong, *seen, *seen, matches) \
  COMPARE(bits, weak, *seen, *seen, matches) \
  COMPARE(bits, val, seen, seen, seen)

ATOMIC_OF_WIDTH(8)
ATOMIC_OF_WIDTH(16)
ATOMIC_OF_WIDTH(32)
ATOMIC_OF_WIDTH(64)
