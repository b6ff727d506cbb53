/**
 * @file
 * @brief 事件循环的初始化和关闭。
 */
#include <fatal.h>
#include <loop.h>
#include <queue.h>
#include <uv.h>
#include <work.h>

/** 默认循环。 */
static uv_loop_t default_loop;

/** 默认循环是否已经初始化，而且还没有关闭。 */
static bool default_loop_is_open;

/**
 * 初始化循环，不动它的 data。返回 0 或错误码，例如描述符不够时的 UV_EMFILE。
 * @context 循环线程，不持锁。
 */
int uv_loop_init(uv_loop_t* loop) {
  *loop = (uv_loop_t){.data = loop->data};
  int err = uv__backend_open(loop);
  if (err != 0)
    return err;

  QUEUE_INIT(&loop->handle_queue);
  QUEUE_INIT(&loop->closing_handles);
  QUEUE_INIT(&loop->async_handles);
  QUEUE_INIT(&loop->wq);
  uv__check(uv_mutex_init(&loop->wq_mutex), "uv_mutex_init");

  /* 让循环存活的应当是请求，而不是这个永远活动的内部句柄。 */
  uv_async_init(loop, &loop->wq_async, uv__work_done);
  uv_unref((uv_handle_t*)&loop->wq_async);
  return 0;
}

/**
 * 除了 wq_async，循环上是否还有没关闭完毕的句柄。
 * @context 循环线程，不持锁。
 */
static bool has_open_handles(const uv_loop_t* loop) {
  const QUEUE* node;
  QUEUE_FOREACH (node, &loop->handle_queue)
    if (node != &loop->wq_async.handle_node)
      return true;
  return false;
}

/**
 * 释放循环的资源。还有请求没交付，或者有句柄没关完，就返回 UV_EBUSY，循环保持原样。
 * @context 循环线程，不持锁；不能在这个循环自己的回调里调用。
 */
int uv_loop_close(uv_loop_t* loop) {
  if (uv_loop_alive(loop) || has_open_handles(loop))
    return UV_EBUSY;

  uv__backend_close(loop);
  uv_mutex_destroy(&loop->wq_mutex);
  if (loop == &default_loop)
    default_loop_is_open = false;
  return 0;
}

/**
 * 进程的默认循环，用到时才初始化；初始化失败返回 NULL。
 * @context 默认循环的循环线程，不持锁。
 */
uv_loop_t* uv_default_loop(void) {
  if (!default_loop_is_open)
    default_loop_is_open = uv_loop_init(&default_loop) == 0;
  return default_loop_is_open ? &default_loop : NULL;
}
