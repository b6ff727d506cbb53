/**
 * @file
 * @brief 真正的 libuv 的队列节点。它的类型在 1.46 改过名字，两个指针的布局没有变。
 */
#pragma once

#include <stddef.h>

/** 一个节点，就是第 1 章的 QUEUE。 */
struct libuv_node {
  struct libuv_node* next; /**< 后一个 */
  struct libuv_node* prev; /**< 前一个 */
};

/** 把 libuv 的一个字段当作节点。 */
#define LIBUV_NODE(field) ((struct libuv_node*)(void*)&(field))

/** 就是 container_of。 */
#define LIBUV_OWNER(ptr, type, member) \
  ((type*)(void*)((char*)(ptr)-offsetof(type, member)))

/** 把 node 排到 head 的队尾。 */
static inline void libuv_append(struct libuv_node* head,
                                struct libuv_node* node) {
  *node = (struct libuv_node){.next = head, .prev = head->prev};
  head->prev->next = node;
  head->prev = node;
}
