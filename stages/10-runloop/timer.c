/**
 * @file
 * @brief 定时器：按到期时刻排在堆里，循环最多睡到堆顶到期。
 *
 * 一个定时器是活动的，当且仅当它在堆里。先到期的先回调；同时到期的，先启动的先回调。
 * 这里不用线程池，也不用锁。
 */
#include <limits.h>

#include <heap.h>
#include <loop.h>
#include <queue.h>
#include <timer_due.h>

/** 定时器在堆里的次序。 */
static bool timer_less_than(const HEAP_NODE* a, const HEAP_NODE* b) {
  const uv_timer_t* x = container_of(a, uv_timer_t, heap_node);
  const uv_timer_t* y = container_of(b, uv_timer_t, heap_node);

  if (x->timeout != y->timeout)
    return x->timeout < y->timeout;
  return x->start_id < y->start_id;
}

/**
 * 停下定时器。已经到期、还没轮到回调的，也不再回调。总是返回 0。
 * @context 循环线程，不持锁。
 */
int uv_timer_stop(uv_timer_t* handle) {
  if (uv_is_active((uv_handle_t*)handle))
    heap_remove(&handle->loop->timer_heap, &handle->heap_node, timer_less_than);
  QUEUE_REMOVE(&handle->ready_node);
  QUEUE_INIT(&handle->ready_node);
  uv__handle_set((uv_handle_t*)handle, UV_HANDLE_ACTIVE, false);
  return 0;
}

/**
 * 定时器关闭时，停下就够了。
 * @context 循环线程，不持锁；由 uv_close 调用。
 */
static void uv__timer_close(uv_handle_t* handle) {
  uv_timer_stop((uv_timer_t*)handle);
}

/**
 * 初始化定时器，它还不活动。总是返回 0。
 * @context 循环线程，不持锁。
 */
int uv_timer_init(uv_loop_t* loop, uv_timer_t* handle) {
  uv__handle_init(loop, (uv_handle_t*)handle, UV_TIMER, uv__timer_close);
  handle->timer_cb = NULL;
  handle->timeout = 0;
  handle->repeat = 0;
  QUEUE_INIT(&handle->ready_node);
  return 0;
}

/**
 * 从 uv_now 算起，过 timeout 毫秒调用 cb；repeat 不是 0 就按这个间隔重复。已经启动的会重新计时。
 * @return 0；cb 是 NULL 或句柄已经关闭时是 UV_EINVAL。
 * @context 循环线程，不持锁。
 */
int uv_timer_start(uv_timer_t* handle, uv_timer_cb cb, uint64_t timeout,
                   uint64_t repeat) {
  uv_loop_t* loop = handle->loop;
  if (cb == NULL || uv_is_closing((uv_handle_t*)handle))
    return UV_EINVAL;

  uv_timer_stop(handle);
  bool overflows = timeout > UINT64_MAX - loop->time;
  handle->timeout = overflows ? UINT64_MAX : loop->time + timeout;
  handle->timer_cb = cb;
  handle->repeat = repeat;
  handle->start_id = loop->timer_counter++;
  heap_insert(&loop->timer_heap, &handle->heap_node, timer_less_than);
  uv__handle_set((uv_handle_t*)handle, UV_HANDLE_ACTIVE, true);
  return 0;
}

/**
 * 让重复的定时器从现在起再等一个间隔；不重复的保持原样。
 * @return 0；定时器从没启动过时是 UV_EINVAL。
 * @context 循环线程，不持锁。
 */
int uv_timer_again(uv_timer_t* handle) {
  if (handle->timer_cb == NULL)
    return UV_EINVAL;
  if (handle->repeat != 0)
    uv_timer_start(handle, handle->timer_cb, handle->repeat, handle->repeat);
  return 0;
}

/**
 * 修改重复的间隔。已经排定的那一次不受影响。
 * @context 循环线程，不持锁。
 */
void uv_timer_set_repeat(uv_timer_t* handle, uint64_t repeat) {
  handle->repeat = repeat;
}

/**
 * 重复的间隔。
 * @context 循环线程，不持锁。
 */
uint64_t uv_timer_get_repeat(const uv_timer_t* handle) {
  return handle->repeat;
}

/**
 * 从 uv_now 算起，离最近排定的到期时刻还有多久；已经过了是 0。
 * @context 循环线程，不持锁。
 */
uint64_t uv_timer_get_due_in(const uv_timer_t* handle) {
  uint64_t now = handle->loop->time;
  return handle->timeout > now ? handle->timeout - now : 0;
}

/**
 * 最早到期的定时器。堆不能是空的。
 * @context 循环线程，不持锁。
 */
static uv_timer_t* earliest(const uv_loop_t* loop) {
  return container_of(loop->timer_heap.root, uv_timer_t, heap_node);
}

/**
 * 定时器允许循环睡多少毫秒：0 表示有定时器已经到期，-1 表示不限。
 * @context 循环线程，不持锁。
 */
int uv__next_timeout(const uv_loop_t* loop) {
  if (loop->timer_heap.count == 0)
    return -1;
  uint64_t due_in = uv_timer_get_due_in(earliest(loop));
  return due_in < INT_MAX ? (int)due_in : INT_MAX;
}

/**
 * 先取出所有到期的定时器，再逐个回调。回调里启动的定时器，哪怕立即到期，也留给下一批。
 * @context 循环线程，不持锁。
 */
void uv__run_timers(uv_loop_t* loop) {
  QUEUE ready;

  QUEUE_INIT(&ready);
  while (uv__next_timeout(loop) == 0) {
    uv_timer_t* handle = earliest(loop);
    uv_timer_stop(handle);
    QUEUE_INSERT_TAIL(&ready, &handle->ready_node);
  }

  while (!QUEUE_EMPTY(&ready)) {
    uv_timer_t* handle = QUEUE_DATA(queue_pop(&ready), uv_timer_t, ready_node);
    uv_timer_again(handle);
    handle->timer_cb(handle);
  }
}
