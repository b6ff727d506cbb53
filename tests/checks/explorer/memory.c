/* 写缓冲的试题，都是文献里常见的形状。
 * 场景检查“那个奇怪的结果没有出现”，所以 assert 表示允许，ok 表示禁止。 */
#include <stdatomic.h>

#include <scenario.h>

#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define SEQ_CST memory_order_seq_cst
#define PUT atomic_store_explicit
#define GET atomic_load_explicit

static atomic_int x, y, z;
static int a, b, c, d, data;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* 两个线程分别执行 first 和 second；都结束之后，odd 不该成立。 */
#define SHAPE(name, summary, first, second, odd) \
  static void name(void* unused) { \
    (void)unused; \
    second; \
  } \
  SCENARIO(name, 0, summary) { \
    uv_thread_t other = spawn(name, NULL); \
    first; \
    join(other); \
    explore_check(!(odd), "不会出现 " #odd, NULL); \
  }

/* SB：各写一个变量，做 between，再读对方的。两边都读到 0 吗？ */
#define SB(name, summary, store, between, load) \
  SHAPE(name, summary, (PUT(&x, 1, store), between, a = GET(&y, load)), \
        (PUT(&y, 1, store), between, b = GET(&x, load)), a == 0 && b == 0)

static void lock_and_unlock(void) {
  pthread_mutex_lock(&mutex);
  pthread_mutex_unlock(&mutex);
}

SB(sb_relaxed, "assert：SB，都是 relaxed", RELAXED, (void)0, RELAXED)
SB(sb_release, "assert：SB，release 写，acquire 读", RELEASE, (void)0, ACQUIRE)
SB(sb_strong_load, "assert：SB，只有读是 seq_cst", RELEASE, (void)0, SEQ_CST)
SB(sb_seq_cst, "ok：SB，都是 seq_cst", SEQ_CST, (void)0, SEQ_CST)
SB(sb_fence, "ok：SB，中间有 seq_cst 栅栏", RELAXED,
   atomic_thread_fence(SEQ_CST), RELAXED)
SB(sb_weak_fence, "assert：SB，中间只有 acq_rel 栅栏", RELAXED,
   atomic_thread_fence(memory_order_acq_rel), RELAXED)
SB(sb_update, "ok：SB，中间有不改变值的读改写", RELAXED,
   (void)atomic_fetch_or(&z, 0), RELAXED)
SB(sb_lock, "ok：SB，中间拿过同一把锁", RELAXED, lock_and_unlock(), RELAXED)

SHAPE(sb_own, "assert：SB，先从写缓冲读到自己的值",
      (PUT(&x, 1, RELEASE), c = x, a = y), (PUT(&y, 1, RELEASE), d = y, b = x),
      c == 1 && d == 1 && a == 0 && b == 0)
SHAPE(own_latest, "ok：CoWR，自己总是读到自己最后写的",
      (PUT(&x, 1, RELAXED), PUT(&x, 2, RELAXED), a = x), b = x,
      a != 2 || x != 2)
SHAPE(coherent, "ok：CoRR，别人读到的值不会倒退",
      (PUT(&x, 1, RELAXED), PUT(&x, 2, RELAXED), c = y), (a = x, b = x), a > b)
SHAPE(message, "ok：MP，release 写即使晚落地，也带着先前的数据",
      (data = 1, PUT(&x, 1, RELEASE), c = y), a = GET(&x, ACQUIRE) ? data : 1,
      a == 0)
SHAPE(late_message, "race：MP，release 写不带着它之后的数据",
      (PUT(&x, 1, RELEASE), data = 1), a = GET(&x, ACQUIRE) ? data : 1, false)
SHAPE(in_order,
      "ok：MP，两次 relaxed 写按顺序落地（C11 并不保证，这是模型的局限）",
      (PUT(&x, 1, RELAXED), PUT(&y, 1, RELAXED), c = z),
      (a = GET(&y, RELAXED), b = GET(&x, RELAXED)), a == 1 && b == 0)
SHAPE(one_of_two, "assert：两次写可以一次已经落地，一次还没有",
      (PUT(&x, 1, RELAXED), PUT(&y, 1, RELAXED), a = z),
      (PUT(&z, 1, SEQ_CST), b = x, c = y), a == 0 && b == 1 && c == 0)
SHAPE(load_first, "ok：LB，读不会看到自己之后才促成的写",
      (a = GET(&x, ACQUIRE), PUT(&y, 1, RELEASE)),
      (b = GET(&y, ACQUIRE), PUT(&x, 1, RELEASE)), a == 1 && b == 1)
SHAPE(shape_r, "assert：R，晚落地的写盖掉别人的写",
      (PUT(&y, 2, RELEASE), a = x), (PUT(&x, 1, RELEASE), PUT(&y, 1, RELEASE)),
      y == 2 && a == 0 && x == 1)
SHAPE(plain_after, "ok：普通的写不会被自己先前的原子写盖掉",
      (PUT(&x, 1, RELAXED), *(int*)& x = 2), a = y, x != 2)

static void spin_on(atomic_int* flag) {
  while (!GET(flag, RELAXED))
    continue;
}

SHAPE(eventually, "ok：自旋的线程，写缓冲终究会排空",
      (PUT(&x, 1, RELAXED), spin_on(&y)), (spin_on(&x), PUT(&y, 1, RELAXED)),
      false)

static void set(void* flag) {
  PUT((atomic_int*)flag, 1, RELEASE);
}

SHAPE(same_order, "ok：IRIW，两个读者看到的先后一致（C11 只对 seq_cst 保证）",
      (spawn(set, &x), spawn(set, &y), a = GET(&x, ACQUIRE),
       b = GET(&y, ACQUIRE)),
      (c = GET(&y, ACQUIRE), d = GET(&x, ACQUIRE)), a && !b && c && !d)
