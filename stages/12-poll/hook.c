/**
 * @file
 * @brief 钩子：idle、prepare 和 check 句柄。三者只差在循环什么时候调用它们。
 *
 * 一个钩子是活动的，当且仅当它在自己那一种的队列里。同一种钩子，后启动的先回调。
 */
#include <hook.h>
#include <loop.h>
#include <queue.h>

/** 三种钩子共同的开头。 */
struct hook {
  UV_HANDLE_FIELDS
  QUEUE hook_node; /**< 活动时在循环的 hooks 里 */
};

/**
 * 有没有活动的这种钩子。表头起初是全零的，启动第一个钩子时才成环。
 * @context 循环线程，不持锁。
 */
bool uv__has_hooks(const uv_loop_t* loop, enum uv__hook_kind kind) {
  const QUEUE* hooks = &loop->hooks[kind];
  return QUEUE_HEAD(hooks) != NULL && !QUEUE_EMPTY(hooks);
}

/**
 * 启动一个停着的钩子。没有回调或者已经关闭时，返回 UV_EINVAL。
 * @context 循环线程，不持锁。
 */
static int start_hook(struct hook* hook, enum uv__hook_kind kind, bool has_cb) {
  QUEUE* hooks = &hook->loop->hooks[kind];
  if (!has_cb || uv_is_closing((uv_handle_t*)hook))
    return UV_EINVAL;

  if (!uv__has_hooks(hook->loop, kind))
    QUEUE_INIT(hooks);
  QUEUE_INSERT_HEAD(hooks, &hook->hook_node);
  uv__handle_set((uv_handle_t*)hook, UV_HANDLE_ACTIVE, true);
  return 0;
}

/**
 * 停下钩子。这一轮还没轮到它的话，也不再回调。
 * @context 循环线程，不持锁；uv_close 也会调用。
 */
static void stop_hook(uv_handle_t* handle) {
  if (uv_is_active(handle))
    QUEUE_REMOVE(&((struct hook*)handle)->hook_node);
  uv__handle_set(handle, UV_HANDLE_ACTIVE, false);
}

/**
 * 按钩子真正的类型调用它的回调。
 * @context 循环线程，不持锁。
 */
static void call_hook(struct hook* hook) {
  if (hook->type == UV_IDLE)
    ((uv_idle_t*)hook)->idle_cb((uv_idle_t*)hook);
  else if (hook->type == UV_PREPARE)
    ((uv_prepare_t*)hook)->prepare_cb((uv_prepare_t*)hook);
  else
    ((uv_check_t*)hook)->check_cb((uv_check_t*)hook);
}

/**
 * 把这种钩子各调用一次。回调里启动的同种钩子，留到下一轮。
 * @context 循环线程，不持锁。
 */
void uv__run_hooks(uv_loop_t* loop, enum uv__hook_kind kind) {
  QUEUE unvisited;

  if (!uv__has_hooks(loop, kind))
    return;
  QUEUE_MOVE(&loop->hooks[kind], &unvisited);
  while (!QUEUE_EMPTY(&unvisited)) {
    QUEUE* node = queue_pop(&unvisited);
    QUEUE_INSERT_TAIL(&loop->hooks[kind], node);
    call_hook(QUEUE_DATA(node, struct hook, hook_node));
  }
}

/** 初始化 idle 句柄，它还不活动。总是返回 0。 */
int uv_idle_init(uv_loop_t* loop, uv_idle_t* handle) {
  uv__handle_init(loop, (uv_handle_t*)handle, UV_IDLE, stop_hook);
  return 0;
}

/** 启动 idle 句柄，返回值见 start_hook。已经活动的保持原样，连回调也不换。 */
int uv_idle_start(uv_idle_t* handle, uv_idle_cb cb) {
  if (uv_is_active((uv_handle_t*)handle))
    return 0;
  handle->idle_cb = cb;
  return start_hook((struct hook*)handle, UV__HOOK_IDLE, cb != NULL);
}

/** 停下 idle 句柄。总是返回 0。 */
int uv_idle_stop(uv_idle_t* handle) {
  stop_hook((uv_handle_t*)handle);
  return 0;
}

/** 初始化 prepare 句柄，它还不活动。总是返回 0。 */
int uv_prepare_init(uv_loop_t* loop, uv_prepare_t* handle) {
  uv__handle_init(loop, (uv_handle_t*)handle, UV_PREPARE, stop_hook);
  return 0;
}

/** 启动 prepare 句柄，返回值见 start_hook。已经活动的保持原样，连回调也不换。 */
int uv_prepare_start(uv_prepare_t* handle, uv_prepare_cb cb) {
  if (uv_is_active((uv_handle_t*)handle))
    return 0;
  handle->prepare_cb = cb;
  return start_hook((struct hook*)handle, UV__HOOK_PREPARE, cb != NULL);
}

/** 停下 prepare 句柄。总是返回 0。 */
int uv_prepare_stop(uv_prepare_t* handle) {
  stop_hook((uv_handle_t*)handle);
  return 0;
}

/** 初始化 check 句柄，它还不活动。总是返回 0。 */
int uv_check_init(uv_loop_t* loop, uv_check_t* handle) {
  uv__handle_init(loop, (uv_handle_t*)handle, UV_CHECK, stop_hook);
  return 0;
}

/** 启动 check 句柄，返回值见 start_hook。已经活动的保持原样，连回调也不换。 */
int uv_check_start(uv_check_t* handle, uv_check_cb cb) {
  if (uv_is_active((uv_handle_t*)handle))
    return 0;
  handle->check_cb = cb;
  return start_hook((struct hook*)handle, UV__HOOK_CHECK, cb != NULL);
}

/** 停下 check 句柄。总是返回 0。 */
int uv_check_stop(uv_check_t* handle) {
  stop_hook((uv_handle_t*)handle);
  return 0;
}
