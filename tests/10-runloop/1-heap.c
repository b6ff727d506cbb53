/* 第 10 阶段的承诺：堆。 */
#include <stdlib.h>

#include <heap.h>
#include <queue.h>
#include <runner.h>
#include <spies.h>

struct item {
  HEAP_NODE node;
  int key;
  bool in_heap;
};

static int comparisons;

static bool key_less(const HEAP_NODE* x, const HEAP_NODE* y) {
  comparisons++;
  return container_of(x, struct item, node)->key <
         container_of(y, struct item, node)->key;
}

/* 检查以第 number 号节点为根的子树：完全、有序、父子互指。返回节点数。 */
static size_t check_subtree(const HEAP* heap, const HEAP_NODE* parent,
                            const HEAP_NODE* node, size_t number) {
  assert_int_equal(node != NULL, number <= heap->count);
  if (node == NULL)
    return 0;
  assert_true(container_of(node, struct item, node)->in_heap);
  assert_ptr_equal(node->parent, parent);
  assert_false(parent != NULL && key_less(node, parent));
  return 1 + check_subtree(heap, node, node->child[0], 2 * number) +
         check_subtree(heap, node, node->child[1], 2 * number + 1);
}

/* 在堆里就删除，不在就换一个随机的键插入。 */
static void toggle(HEAP* heap, struct item* item, unsigned* seed) {
  if (item->in_heap) {
    heap_remove(heap, &item->node, key_less);
  } else {
    item->key = rand_r(seed) % 1000;
    heap_insert(heap, &item->node, key_less);
  }
  item->in_heap = !item->in_heap;
}

TEST_EACH(heap_model, 0, 8, "随机插入、删除，堆始终是一棵有序的完全二叉树") {
  static struct item items[1 << 8];
  HEAP heap = {0};
  unsigned seed = 10;
  size_t count = 0;

  for (int step = 0; step < 3000; step++) {
    struct item* item = &items[rand_r(&seed) % (1 << n)];
    toggle(&heap, item, &seed);
    count = item->in_heap ? count + 1 : count - 1;
    assert_int_equal(check_subtree(&heap, NULL, heap.root, 1), count);
  }
}

TEST(heap_cost, "堆的每次操作，比较次数不超过层数的两倍，也不分配内存") {
  enum { LEVELS = 16, SIZE = (1 << LEVELS) - 1 };
  static struct item items[SIZE];
  HEAP heap = {0};
  unsigned seed = 10;
  int before = allocations();

  for (int step = 0; step < 2 * SIZE; step++) {
    comparisons = 0;
    toggle(&heap, &items[step % SIZE], &seed);
    assert_true(comparisons <= 2 * LEVELS);
  }
  assert_null(heap.root);
  assert_int_equal(allocations(), before);
}
