/* 第 13 阶段的承诺：只看三个静态节点，就能说出一次持锁做了什么。
 * 这里照着 libuv 的做法摆弄队列。跟踪器不知道三个节点谁是谁，所以每种顺序都试。 */
#include <queue.h>
#include <runner.h>
#include <trace/queues.h>

#define TEST_ANY_ORDER(id, text) TEST_EACH(id, 0, 5, text)

static QUEUE wq, slow, marker, a, b, c;
static struct trace_queues queues;

static void set_up(int order) {
  QUEUE* nodes[] = {&wq, &slow, &marker};
  for (int i = 0; i < 3; i++) {
    QUEUE_INIT(nodes[i]);
    queues.nodes[(order < 3 ? order + i : order - i) % 3] =
        LIBUV_NODE(*nodes[i]);
  }
  trace_remember(&queues);
}

/* 放锁：跟踪器应当看到 taken 被取走，或者 appended 被提交。 */
static void unlock(QUEUE* taken, QUEUE* appended) {
  assert_ptr_equal(trace_taken(&queues), taken);
  if (taken == NULL)
    assert_ptr_equal(trace_appended(&queues), appended);
  trace_remember(&queues);
}

static void post(QUEUE* queue, QUEUE* node) {
  QUEUE_INSERT_TAIL(queue, node);
  if (queue == &slow && QUEUE_EMPTY(&marker))
    QUEUE_INSERT_TAIL(&wq, &marker);
  unlock(NULL, node);
}

static void cancel(QUEUE* node) {
  QUEUE_REMOVE(node);
  unlock(NULL, NULL);
}

TEST_ANY_ORDER(sees_submit, "队尾多了一个请求是提交，队列没变就什么也不是") {
  set_up(n);
  unlock(NULL, NULL);
  post(&wq, &a);
  unlock(NULL, NULL);
  post(&wq, &b);
}

TEST_ANY_ORDER(sees_start, "原来的队首自成一环，是被取走了") {
  set_up(n);
  post(&wq, &a);
  post(&wq, &b);
  unlock(queue_pop(&wq), NULL);
  unlock(queue_pop(&wq), NULL);
}

TEST_ANY_ORDER(ignores_marker, "标记入队、出队、绕回队尾，都不会被当成请求") {
  set_up(n);
  post(&wq, &a);
  post(&slow, &b);
  post(&wq, &c);
  unlock(queue_pop(&wq), NULL);

  queue_pop(&wq); /* 名额用完：标记绕回队尾，取走的是它后面的 c。 */
  QUEUE_INSERT_TAIL(&wq, &marker);
  unlock(queue_pop(&wq), NULL);

  queue_pop(&wq);
  unlock(queue_pop(&slow), NULL);
}

TEST_ANY_ORDER(ignores_cancel, "取消队首不是开始，取消队尾也不是提交") {
  set_up(n);
  post(&wq, &a);
  post(&wq, &b);
  post(&wq, &c);
  cancel(&c);
  post(&slow, &c);
  cancel(&a);
  cancel(&b);
  cancel(&c);
}
