/**
 * @file
 * @brief 收件箱：装在一个队列前面，任何线程不加锁就能往里投入节点。
 *
 * 收件箱开着，就表示一定有人会来取，放节点的人不必唤醒谁。取的一方不想再管了，就把它关上；
 * 此后就放不进去，只能改走加锁、唤醒的路。
 *
 * “开没开”和“里面有什么”记在同一个原子变量里，所以放入和关闭总有先后：要么节点被关闭的人带走，
 * 要么放入失败。没有节点会留在关着的收件箱里。
 *
 * 里面的节点用 prev 串成一个栈，最新的在栈顶。取走和关闭在同一时刻只能有一个线程在做。
 */
#include <inbox.h>

/** 栈底的哨兵，有用的只是它的地址。 */
QUEUE uv__inbox_bottom;

/** top 是不是一个真正的节点。 */
static bool is_node(const QUEUE* top) {
  return top != INBOX_CLOSED && top != INBOX_EMPTY;
}

/**
 * 投入节点。收件箱关着就返回 false；返回 true 时，节点可能已经被收走了。
 * @context 任何线程，不必持锁。
 */
bool uv__inbox_push(struct uv__inbox* inbox, QUEUE* node) {
  QUEUE* top = atomic_load(&inbox->top);

  do {
    if (top == INBOX_CLOSED)
      return false;
    node->prev = top;
  } while (!atomic_compare_exchange_weak(&inbox->top, &top, node));
  return true;
}

/**
 * 此刻有没有节点等着收。
 * @context 任何线程，不必持锁。
 */
bool uv__inbox_has_nodes(struct uv__inbox* inbox) {
  return is_node(atomic_load(&inbox->top));
}

/** 把一摞节点按放入的顺序接到 h 的队尾，返回有没有节点。 */
static bool append_stack(QUEUE* h, QUEUE* top) {
  QUEUE* newer = h;

  while (is_node(top)) {
    QUEUE* older = top->prev;
    QUEUE_INSERT_TAIL(newer, top); /* 也就是插到 newer 前面。 */
    newer = top;
    top = older;
  }
  return newer != h;
}

/**
 * 把节点都收进队列 h，不改变开关。返回有没有收到。
 * @context 有权改动 h 的线程。
 */
bool uv__inbox_collect(struct uv__inbox* inbox, QUEUE* h) {
  return uv__inbox_has_nodes(inbox) &&
         append_stack(h, atomic_exchange(&inbox->top, INBOX_EMPTY));
}

/**
 * 关上收件箱，同时把最后一批节点收进队列 h。返回有没有收到。
 * @context 有权改动 h 的线程。
 */
bool uv__inbox_close(struct uv__inbox* inbox, QUEUE* h) {
  return append_stack(h, atomic_exchange(&inbox->top, INBOX_CLOSED));
}

/**
 * 打开收件箱；已经开着就不动它。调用者要保证有人会来收。
 * @context 任何线程，不必持锁。
 */
void uv__inbox_open(struct uv__inbox* inbox) {
  QUEUE* top = atomic_load(&inbox->top);
  if (top == INBOX_CLOSED)
    atomic_compare_exchange_strong(&inbox->top, &top, INBOX_EMPTY);
}
