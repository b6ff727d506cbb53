/**
 * @file
 * @brief 侵入式的双向环形队列。
 *
 * 节点嵌在元素里，所以入队不分配内存，也不会失败。表头和元素连成一个环，
 * 环上每个节点 q 都满足 `q->next->prev == q`；没有空指针，也就没有“第一个”“最后一个”这些特例。
 * 除了遍历，每个操作都是 O(1)。
 *
 * 这里不加锁：几个线程共用一个队列时，由使用者加锁。宏的参数可能求值多次，不要带副作用。
 */
#pragma once

#include <stddef.h>
#include <uv/node.h>

/** 节点和表头共用的类型。下文用 h 表示表头，q 表示节点。 */
typedef struct uv__queue QUEUE;

/** 已知 ptr 指向某个 type 的 member 成员，求这个 type 的地址。 */
#define container_of(ptr, type, member) \
  ((type*)(void*)((char*)(ptr)-offsetof(type, member)))

/** 让 right 紧跟在 left 后面。队列的指针只在这里改写。 */
static inline void queue_link(QUEUE* left, QUEUE* right) {
  left->next = right;
  right->prev = left;
}

/** 把 q 插到相邻的 left 和 right 之间。 */
static inline void queue_insert(QUEUE* left, QUEUE* q, QUEUE* right) {
  queue_link(left, q);
  queue_link(q, right);
}

/** 让 q 自成一环。 */
#define QUEUE_INIT(q) queue_link((q), (q))

/** q 是否自成一环：对表头是“队列为空”，对节点是“不在任何队列里”。 */
#define QUEUE_EMPTY(q) ((q)->next == (q))

/** 队首的节点。队列为空时得到表头自己。 */
#define QUEUE_HEAD(h) ((h)->next)

/** q 后面的节点。q 是队尾时得到表头。 */
#define QUEUE_NEXT(q) ((q)->next)

/** 节点 q 所在的元素。 */
#define QUEUE_DATA(q, type, member) container_of(q, type, member)

/** 把 q 插到 h 后面，也就是队首。q 不能已经在某个队列里。 */
#define QUEUE_INSERT_HEAD(h, q) queue_insert((h), (q), (h)->next)

/** 把 q 插到 h 前面，也就是队尾。q 不能已经在某个队列里。 */
#define QUEUE_INSERT_TAIL(h, q) queue_insert((h)->prev, (q), (h))

/** 把 q 从它所在的环上摘下。q 自己的指针不变，仍然指着原来的邻居。 */
#define QUEUE_REMOVE(q) queue_link((q)->prev, (q)->next)

/** 把 from 的全部元素搬给 to，from 变空。to 不必事先初始化。 */
#define QUEUE_MOVE(from, to) \
  do { \
    QUEUE_INSERT_TAIL((from), (to)); \
    QUEUE_REMOVE(from); \
    QUEUE_INIT(from); \
  } while (0)

/** 让 q 从队首走到队尾。循环体不能摘下 q。 */
#define QUEUE_FOREACH(q, h) \
  for ((q) = QUEUE_HEAD(h); (q) != (h); (q) = QUEUE_NEXT(q))

/** 摘下非空队列的队首，让它自成一环，再返回它。 */
static inline QUEUE* queue_pop(QUEUE* h) {
  QUEUE* q = QUEUE_HEAD(h);
  QUEUE_REMOVE(q);
  QUEUE_INIT(q);
  return q;
}
