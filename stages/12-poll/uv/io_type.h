/**
 * @file
 * @brief 观察者的定义。它要嵌进循环和句柄，所以必须公开；操作它的函数在 io.h 里。
 */
#pragma once

#include <uv/handle_types.h>
#include <uv/node.h>

/** 观察者。 */
typedef struct uv__io_s uv__io_t;

/** 描述符就绪时的回调。events 是 epoll 的事件位。 */
typedef void (*uv__io_cb)(uv_loop_t* loop, uv__io_t* w, unsigned events);

/** 观察者：这个描述符上发生了这些事，就调用这个函数。只有循环线程访问。 */
struct uv__io_s {
  int fd;                      /**< 观察的描述符 */
  unsigned events;             /**< 关心的事件；0 表示没有启动 */
  uv__io_cb cb;                /**< 就绪时调用 */
  unsigned revents;            /**< 内核最近一次报告的事件 */
  struct uv__queue ready_node; /**< 等着回调时入队，平时自成一环 */
};
