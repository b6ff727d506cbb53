/* 第 1 章的播放器放的场景。它只有一个线程，所以不参加 make explore。 */
#include <../core/explore.h>
#include <queue.h>

static QUEUE wq, A, B, C, batch;

/* 做一个操作，再说一句话；播放器在每句话处停一下。 */
#define STEP(operation, text) \
  do { \
    operation; \
    explore_say(text, NULL); \
  } while (0)

SCENARIO(ring, 0, "排入 A、B、C，摘下两个，放回一个，再整队搬走") {
  STEP(QUEUE_INIT(&wq), "让表头 wq 自成一环");
  STEP(QUEUE_INSERT_TAIL(&wq, &A), "把 A 排到队尾");
  STEP(QUEUE_INSERT_TAIL(&wq, &B), "把 B 排到队尾");
  STEP(QUEUE_INSERT_TAIL(&wq, &C), "把 C 排到队尾");
  STEP(QUEUE_REMOVE(&B), "摘下 B，它自己的指针不变");
  STEP(QUEUE_REMOVE(&C), "摘下 C");
  explore_check(A.next == &wq, "摘下 B 和 C 之后，队列里只剩 A", NULL);
  STEP(QUEUE_INSERT_TAIL(&wq, &C), "把 C 重新排到队尾");
  STEP(QUEUE_MOVE(&wq, &batch), "整队搬给 batch");
  explore_check(C.next == &batch, "从新表头出发，走一圈能回来", NULL);
  STEP(queue_pop(&batch), "取出队首，让它自成一环");
}
