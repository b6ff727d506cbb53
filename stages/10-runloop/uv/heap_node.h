/**
 * @file
 * @brief 堆和堆节点的定义。它们要嵌进公开的结构体；操作它们的函数留在 heap.h 里。
 */
#pragma once

#include <stddef.h>

/** 堆里的一个节点。 */
struct uv__heap_node {
  struct uv__heap_node* parent;   /**< 父节点；根的是 NULL */
  struct uv__heap_node* child[2]; /**< 左、右孩子；没有就是 NULL */
};

/** 最小堆。全零就是空堆。 */
struct uv__heap {
  struct uv__heap_node* root; /**< 最小的节点 */
  size_t count;               /**< 节点数 */
};
