/**
 * @file
 * @brief 收件箱的定义。它要嵌进循环，所以必须公开；操作它的函数在 inbox.h 里。
 */
#pragma once

#include <uv/node.h>

#ifdef __cplusplus
typedef struct uv__queue* uv__atomic_node; /* 布局相同即可。 */
#else
typedef struct uv__queue* _Atomic uv__atomic_node; /**< 原子的节点指针 */
#endif

/** 收件箱。全零表示关着。 */
struct uv__inbox {
  uv__atomic_node top; /**< 最新的节点，或者 INBOX_EMPTY、INBOX_CLOSED */
};
