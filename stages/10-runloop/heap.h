/**
 * @file
 * @brief 侵入式的二叉最小堆。
 *
 * 节点连成一棵完全二叉树，每个节点都不小于它的父节点，所以根最小。和队列一样，节点嵌在元素里：
 * 插入不分配内存，也不会失败。插入和删除任意节点，最坏都是 O(log n)。
 *
 * 这里不加锁。
 */
#pragma once

#include <stdbool.h>
#include <uv/heap_node.h>

typedef struct uv__heap HEAP;           /**< 堆 */
typedef struct uv__heap_node HEAP_NODE; /**< 堆的节点 */

/** a 是否应当排在 b 前面。同一个堆要始终用同一个比较函数。 */
typedef bool (*heap_less_fn)(const HEAP_NODE* a, const HEAP_NODE* b);

/** 第 number 号节点。从根开始逐层编号：根是 1 号，i 号的孩子是 2i 号和 2i+1 号。 */
static inline HEAP_NODE* heap_at(const HEAP* heap, size_t number) {
  if (number == 1)
    return heap->root;
  return heap_at(heap, number / 2)->child[number % 2];
}

/** 从上面指着 node 的那个指针：在父节点里，或者就是根指针。 */
static inline HEAP_NODE** heap_link_to(HEAP* heap, const HEAP_NODE* node) {
  HEAP_NODE* parent = node->parent;
  if (parent == NULL)
    return &heap->root;
  return &parent->child[parent->child[1] == node];
}

/** 让 node 的孩子都指回它。 */
static inline void heap_adopt_children(HEAP_NODE* node) {
  for (int side = 0; side < 2; side++)
    if (node->child[side] != NULL)
      node->child[side]->parent = node;
}

/** 让 node 接替 old 在树里的位置。old 自己的指针不变。 */
static inline void heap_replace(HEAP* heap, HEAP_NODE* old, HEAP_NODE* node) {
  *heap_link_to(heap, old) = node;
  *node = *old;
  heap_adopt_children(node);
}

/** 让 node 和它的父节点对调。元素不能挪动，所以借一个临时节点来换位置。 */
static inline void heap_promote(HEAP* heap, HEAP_NODE* node) {
  HEAP_NODE* parent = node->parent;
  HEAP_NODE stand_in;

  heap_replace(heap, node, &stand_in);
  heap_replace(heap, parent, node);
  heap_replace(heap, &stand_in, parent);
}

/** 上浮：只要 node 比父节点小，就和它对调。 */
static inline void heap_sift_up(HEAP* heap, HEAP_NODE* node,
                                heap_less_fn less) {
  while (node->parent != NULL && less(node, node->parent))
    heap_promote(heap, node);
}

/** 下沉：只要较小的孩子比 node 小，就和它对调。 */
static inline void heap_sift_down(HEAP* heap, HEAP_NODE* node,
                                  heap_less_fn less) {
  while (node->child[0] != NULL) {
    HEAP_NODE *left = node->child[0], *right = node->child[1];
    HEAP_NODE* smaller = right != NULL && less(right, left) ? right : left;
    if (!less(smaller, node))
      return;
    heap_promote(heap, smaller);
  }
}

/** 插入 node：接在最后，再上浮。node 不能已经在某个堆里。 */
static inline void heap_insert(HEAP* heap, HEAP_NODE* node, heap_less_fn less) {
  size_t number = ++heap->count;

  *node = (HEAP_NODE){.parent = NULL};
  if (number == 1) {
    heap->root = node;
    return;
  }
  node->parent = heap_at(heap, number / 2);
  node->parent->child[number % 2] = node;
  heap_sift_up(heap, node, less);
}

/** 删除堆里的 node：让最后一个节点来补位。它来自别的分支，可能偏大，也可能偏小。 */
static inline void heap_remove(HEAP* heap, HEAP_NODE* node, heap_less_fn less) {
  HEAP_NODE* last = heap_at(heap, heap->count--);

  *heap_link_to(heap, last) = NULL;
  if (last == node)
    return;
  heap_replace(heap, node, last);
  heap_sift_down(heap, last, less);
  heap_sift_up(heap, last, less);
}
