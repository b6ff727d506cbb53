/**
 * @file
 * @brief 队列节点的定义。
 *
 * 节点要嵌进公开的结构体，所以它必须公开。操作节点的宏留在 queue.h 里，免得和使用者自己的宏重名。
 */
#pragma once

/** 双向环上的一个节点。表头也是一个节点，只是不属于任何元素。 */
struct uv__queue {
  struct uv__queue* next; /**< 后一个节点；对表头来说是队首 */
  struct uv__queue* prev; /**< 前一个节点；对表头来说是队尾 */
};
