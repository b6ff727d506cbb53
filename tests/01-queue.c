/* 第 1 阶段的承诺：队列。 */
#include <stdlib.h>
#include <string.h>

#include <queue.h>
#include <runner.h>

struct item {
  char name;
  QUEUE node;
};

static struct item items[26];

static QUEUE* node(char name) {
  items[name - 'a'].name = name;
  return &items[name - 'a'].node;
}

static void fill(QUEUE* head, const char* names) {
  QUEUE_INIT(head);
  for (; *names; names++) {
    QUEUE* q = node(*names);
    QUEUE_INSERT_TAIL(head, q);
  }
}

/* 环上依次是 names 里的元素，而且两个方向的指针互相吻合。 */
static void assert_ring(QUEUE* head, const char* names) {
  char seen[COUNT(items) + 1] = "";
  int count = 0;
  QUEUE* q;

  assert_ptr_equal(head->next->prev, head);
  QUEUE_FOREACH (q, head) {
    assert_true(count < COUNT(items));
    assert_ptr_equal(q->next->prev, q);
    seen[count++] = QUEUE_DATA(q, struct item, node)->name;
  }
  assert_string_equal(seen, names);
  assert_int_equal(QUEUE_EMPTY(head), count == 0);
}

TEST(empty_ring, "空队列的表头自成一环") {
  QUEUE head;
  QUEUE_INIT(&head);
  assert_ptr_equal(QUEUE_HEAD(&head), &head);
  assert_ring(&head, "");
}

TEST(node_to_item, "从节点能找回它所在的元素") {
  assert_ptr_equal(QUEUE_DATA(node('c'), struct item, node), &items[2]);
}

TEST(insert_both_ends, "插到队尾的排在最后，插到队首的排在最前") {
  QUEUE head;
  fill(&head, "ab");
  QUEUE_INSERT_HEAD(&head, node('c'));
  assert_ring(&head, "cab");
}

TEST(remove_anywhere, "不用表头就能摘下任何位置的节点") {
  QUEUE head;
  fill(&head, "abcd");
  QUEUE_REMOVE(node('b'));
  assert_ring(&head, "acd");
  QUEUE_REMOVE(node('d'));
  assert_ring(&head, "ac");
  QUEUE_REMOVE(QUEUE_HEAD(&head));
  assert_ring(&head, "c");
  QUEUE_REMOVE(node('c'));
  assert_ring(&head, "");
}

TEST(pop_self_links, "出队的节点自成一环，队列里的节点则不是") {
  QUEUE head;
  fill(&head, "ab");
  assert_ptr_equal(queue_pop(&head), node('a'));
  assert_ring(node('a'), "");
  assert_false(QUEUE_EMPTY(node('b')));
  assert_ring(&head, "b");
}

TEST_EACH(move_all, 0, 3, "整队搬走后顺序不变，原队列变空；空队列也能搬") {
  const char* names = &"abc"[n];
  QUEUE from, to;
  fill(&from, names);
  QUEUE_MOVE(&from, &to);
  assert_ring(&to, names);
  assert_ring(&from, "");
}

/* 对队列和用字符串做的模型执行同一个操作：name 在里面就摘掉，不在就插入。 */
static void toggle(QUEUE* head, char* model, char name, bool at_front) {
  char* found = strchr(model, name);
  size_t length = strlen(model);

  if (found != NULL) {
    QUEUE_REMOVE(node(name));
    memmove(found, found + 1, strlen(found));
  } else if (at_front) {
    QUEUE_INSERT_HEAD(head, node(name));
    memmove(model + 1, model, length + 1);
    model[0] = name;
  } else {
    QUEUE_INSERT_TAIL(head, node(name));
    model[length] = name;
    model[length + 1] = '\0';
  }
}

TEST_EACH(matches_model, 1, 3, "随机操作两万次，每一步都和数组模型一致") {
  unsigned seed = (unsigned)n;
  char model[COUNT(items) + 1] = "";
  QUEUE heads[2];
  int side = 0;

  QUEUE_INIT(&heads[side]);
  for (int step = 0; step < 20000; step++) {
    int action = rand_r(&seed) % 8;
    if (action == 0) {
      QUEUE_MOVE(&heads[side], &heads[!side]);
      side = !side;
    } else if (action == 1 && model[0] != '\0') {
      assert_ptr_equal(queue_pop(&heads[side]), node(model[0]));
      memmove(model, model + 1, strlen(model));
    } else {
      toggle(&heads[side], model, (char)('a' + rand_r(&seed) % (n * 4)),
             action % 2);
    }
    assert_ring(&heads[side], model);
  }
}
