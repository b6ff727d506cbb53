/**
 * @file
 * @brief 演示：每做一次操作，就沿着环走一圈。
 */
#include <malloc.h>
#include <stdio.h>

#include <queue.h>

/** 一个要排队的元素。 */
struct job {
  const char* name; /**< 打印用的名字 */
  QUEUE node;       /**< 嵌在元素里的节点 */
};

/** 打印刚做完的操作，以及以 head 为表头的环。 */
static void show(const char* operation, const char* head_name, QUEUE* head) {
  QUEUE* q;
  printf("  %-32s %s", operation, head_name);
  QUEUE_FOREACH (q, head)
    printf(" <-> %s", QUEUE_DATA(q, struct job, node)->name);
  printf(" <-> %s\n", head_name);
}

/** 执行一个操作并打印结果，操作的文字就取自代码本身。 */
#define STEP(operation, head) \
  do { \
    operation; \
    show(#operation, #head, &(head)); \
  } while (0)

/** 把三个元素排进队列，摘掉一个，整队搬走，再逐个取出。 */
static void play_with_ring(void) {
  struct job a = {.name = "A"}, b = {.name = "B"}, c = {.name = "C"};
  QUEUE wq, batch;

  STEP(QUEUE_INIT(&wq), wq);
  STEP(QUEUE_INSERT_TAIL(&wq, &a.node), wq);
  STEP(QUEUE_INSERT_TAIL(&wq, &b.node), wq);
  STEP(QUEUE_INSERT_HEAD(&wq, &c.node), wq);
  STEP(QUEUE_REMOVE(&a.node), wq);
  STEP(QUEUE_MOVE(&wq, &batch), batch);
  show("", "wq", &wq);
  while (!QUEUE_EMPTY(&batch))
    STEP(queue_pop(&batch), batch);
}

/** 演示的入口。 */
int main(void) {
  puts("每一步之后的环（两端是同一个表头）：");
  size_t heap_before = mallinfo2().uordblks;
  play_with_ring();
  size_t heap_after = mallinfo2().uordblks;

  printf("\n堆内存增加了 %zu 字节。\n", heap_after - heap_before);
  puts("任务有地方排队了，可是还没有线程来执行它们。");
  return 0;
}
