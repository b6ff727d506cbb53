/**
 * @file
 * @brief 消息循环：加锁入队，uv_async_send，在循环线程里取出执行。
 *
 * 每次投递只有两种结局：被接受，回调恰好执行一次；被拒绝，消息原样留给投递者。
 * “是否接受”和“是否可以收工”在同一把锁里判断，所以没有消息会落在两者之间。
 */
#include <uv/runloop.h>

/** 消息放在信箱的哪一头。 */
enum mailbox_end {
  MAILBOX_FRONT, /**< 排在所有还没开始的消息前面 */
  MAILBOX_TAIL,  /**< 排在最后 */
};

/**
 * 把消息放进信箱。
 * @context 任何线程，持有信箱的锁。
 */
static void mailbox_put(uvx_runloop_t* runloop, uvx_message_t* message,
                        enum mailbox_end end) {
  if (runloop->length == 0) {
    runloop->first = runloop->last = message;
  } else if (end == MAILBOX_FRONT) {
    message->next = runloop->first;
    runloop->first = message;
  } else {
    runloop->last->next = message;
    runloop->last = message;
  }
  runloop->length++;
}

/**
 * 从不空的信箱里取出第一条消息。
 * @context 循环线程，持有信箱的锁。
 */
static uvx_message_t* mailbox_take(uvx_runloop_t* runloop) {
  uvx_message_t* message = runloop->first;
  runloop->first = message->next;
  runloop->length--;
  return message;
}

/**
 * 投递一条消息。发送也在锁里：一解锁，循环就可能收工，doorbell 就不能再碰了。
 * @context 任何线程，进入时不持锁。
 */
static int post_message(uvx_runloop_t* runloop, uvx_message_t* message,
                        uvx_message_cb cb, enum mailbox_end end) {
  if (cb == NULL)
    return UV_EINVAL;

  uv_mutex_lock(&runloop->mutex);
  bool accepted = !runloop->stopping;
  if (accepted) {
    message->cb = cb;
    mailbox_put(runloop, message, end);
    uv_async_send(&runloop->doorbell);
  }
  uv_mutex_unlock(&runloop->mutex);
  return accepted ? 0 : UV_ESHUTDOWN;
}

/**
 * 把消息投到信箱的末尾，稍后在循环线程里执行 cb。
 * @return 0；cb 是 NULL 时是 UV_EINVAL；已经开始停止时是 UV_ESHUTDOWN。
 * @context 任何线程，不持锁。
 */
int uvx_post(uvx_runloop_t* runloop, uvx_message_t* message,
             uvx_message_cb cb) {
  return post_message(runloop, message, cb, MAILBOX_TAIL);
}

/**
 * 同 uvx_post，但排在所有还没开始的消息前面。
 * @context 任何线程，不持锁。
 */
int uvx_post_front(uvx_runloop_t* runloop, uvx_message_t* message,
                   uvx_message_cb cb) {
  return post_message(runloop, message, cb, MAILBOX_FRONT);
}

/**
 * doorbell 的回调。逐条取，后来的才能插队；只取开始时的条数，定时器才不会饿死。
 * @context 循环线程，进入时不持锁。
 */
static void drain_mailbox(uv_async_t* doorbell) {
  uvx_runloop_t* runloop = doorbell->data;

  uv_mutex_lock(&runloop->mutex);
  for (size_t quota = runloop->length; quota > 0; quota--) {
    uvx_message_t* message = mailbox_take(runloop);
    uv_mutex_unlock(&runloop->mutex);
    message->cb(message);
    uv_mutex_lock(&runloop->mutex);
  }
  bool is_drained = runloop->stopping && runloop->length == 0;
  uv_mutex_unlock(&runloop->mutex);

  if (is_drained)
    uv_close((uv_handle_t*)doorbell, NULL);
}

/**
 * 关闭一个还开着的句柄。
 * @context 循环线程，不持锁。
 */
static void close_leftover(uv_handle_t* handle, void* unused) {
  (void)unused;
  if (!uv_is_closing(handle))
    uv_close(handle, NULL);
}

/**
 * 关闭循环。剩下的句柄不值得等，但不关掉它们，循环就关不掉。
 * @context 循环线程，不持锁。
 */
static void close_loop(uv_loop_t* loop) {
  while (uv_loop_close(loop) == UV_EBUSY) {
    uv_walk(loop, close_leftover, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
  }
}

/**
 * 线程的入口。何时收工只看循环是否存活，回调里的 uv_stop 不算数。
 * @context 循环线程，不持锁。
 */
static void runloop_main(void* loop) {
  while (uv_run(loop, UV_RUN_DEFAULT) != 0)
    continue;
  close_loop(loop);
}

/**
 * 初始化消息循环，启动它的线程。返回 0 或错误码；失败时什么也不留下。
 * @context 任何线程，不持锁。
 */
int uvx_runloop_start(uvx_runloop_t* runloop) {
  *runloop = (uvx_runloop_t){.doorbell.data = runloop};
  int err = uv_mutex_init(&runloop->mutex);
  if (err != 0)
    return err;

  err = uv_loop_init(&runloop->loop);
  if (err == 0) {
    err = uv_async_init(&runloop->loop, &runloop->doorbell, drain_mailbox);
    if (err == 0)
      err = uv_thread_create(&runloop->thread, runloop_main, &runloop->loop);
    if (err != 0)
      close_loop(&runloop->loop);
  }
  if (err != 0)
    uv_mutex_destroy(&runloop->mutex);
  return err;
}

/**
 * 开始停止：拒绝以后的消息，已经接受的照常执行。立即返回，重复调用没有影响。
 * @context 任何线程，不持锁。
 */
void uvx_runloop_stop(uvx_runloop_t* runloop) {
  uv_mutex_lock(&runloop->mutex);
  if (!runloop->stopping)
    uv_async_send(&runloop->doorbell);
  runloop->stopping = true;
  uv_mutex_unlock(&runloop->mutex);
}

/**
 * 等消息循环停止，返回 0 或错误码。它要先执行完消息，再等到循环不再存活，
 * 所以重复的定时器要由使用者停下。
 * @context 它的循环线程之外的任何线程，不持锁；只能成功调用一次。
 */
int uvx_runloop_join(uvx_runloop_t* runloop) {
  return uv_thread_join(&runloop->thread);
}

/**
 * 释放已经 join 的消息循环。在此之前向它投递都是安全的，只是会被拒绝。
 * @context 任何线程，不持锁；不能还有线程会向它投递。
 */
void uvx_runloop_destroy(uvx_runloop_t* runloop) {
  uv_mutex_destroy(&runloop->mutex);
}
