/**
 * @file
 * @brief 客户：用定时器和 uv_cancel 实现期限，用一条消息实现迁移。
 *
 * 句柄和在途的请求都连在循环的队列里，带不走。所以迁移分三步：旧家等请求回来，关闭定时器；
 * 把只剩数据的客户投递给新家；新家重建定时器，接着完成调用。任何时刻，客户最多属于一个循环。
 */
#include <uv/client.h>

/**
 * 客户是否正在迁移或关闭。
 * @context 客户的循环线程，不持锁。
 */
static bool is_leaving(const uvx_client_t* client) {
  return client->destination != NULL ||
         uv_is_closing((const uv_handle_t*)&client->timer);
}

/**
 * 定下调用的结局。
 * @context 客户的循环线程，不持锁。
 */
static void settle(uvx_client_t* client, int status) {
  client->state = UVX_CALL_SETTLED;
  client->status = status;
}

/**
 * 把结局告诉使用者。先收拾再回调，因为回调可以再次调用、迁移或关闭。
 * @context 客户的循环线程，不持锁。
 */
static void report(uvx_client_t* client) {
  uv_timer_stop(&client->timer);
  client->state = UVX_CALL_NONE;
  client->done_cb(client, client->status);
}

/**
 * 试着取消请求，返回是否成功。取消过的不再取消：libuv 不允许。
 * @context 客户的循环线程，不持锁。
 */
static bool try_cancel(uvx_client_t* client) {
  return client->state == UVX_CALL_SUBMITTED &&
         uv_cancel((uv_req_t*)&client->req) == 0;
}

/**
 * 定时器的回调：期限到了，或者从旧家带来的结局该报告了。
 * @context 客户的循环线程，不持锁。
 */
static void on_timer(uv_timer_t* timer) {
  uvx_client_t* client = timer->data;

  if (!client->in_flight)
    report(client);
  else if (try_cancel(client))
    settle(client, UV_ETIMEDOUT);
}

/**
 * 离期限还有多少毫秒；已经过了是 0。
 * @context 客户的循环线程，不持锁。
 */
static uint64_t time_left(const uvx_client_t* client) {
  uint64_t now = uv_now(&client->home->loop);
  return client->deadline > now ? client->deadline - now : 0;
}

/**
 * 调用使用者的 work_cb。
 * @context 工作线程，不持锁。
 */
static void do_work(uv_work_t* req) {
  uvx_client_t* client = req->data;
  client->work_cb(client);
}

static void hand_over(uv_handle_t* timer);

/**
 * 请求回来了。正在迁移就接着迁移，结局留到新家再报告。
 * @context 客户的循环线程，不持锁。
 */
static void after_work(uv_work_t* req, int status) {
  uvx_client_t* client = req->data;

  client->in_flight = false;
  if (client->state == UVX_CALL_SUBMITTED)
    settle(client, status);
  if (client->destination != NULL)
    uv_close((uv_handle_t*)&client->timer, hand_over);
  else
    report(client);
}

/**
 * 把请求提交到现在的家。返回 0 或错误码。
 * @context 客户的循环线程，不持锁。
 */
static int submit_call(uvx_client_t* client) {
  client->req.data = client;
  int err =
      uv_queue_work(&client->home->loop, &client->req, do_work, after_work);
  if (err == 0) {
    client->in_flight = true;
    client->state = UVX_CALL_SUBMITTED;
  }
  return err;
}

/**
 * 在 home 住下：把定时器登记到它的循环上。
 * @context home 的循环线程，不持锁。
 */
static void move_in(uvx_client_t* client, uvx_runloop_t* home) {
  client->home = home;
  client->destination = NULL;
  uv_timer_init(&home->loop, &client->timer);
  client->timer.data = client;
}

/**
 * 接着完成被迁移打断的调用。已有的结局借零延时的定时器报告，这里不回调。
 * @context 客户的循环线程，不持锁。
 */
static void resume_call(uvx_client_t* client) {
  uv_update_time(&client->home->loop);
  if (client->state == UVX_CALL_WITHDRAWN) {
    int err = time_left(client) > 0 ? submit_call(client) : UV_ETIMEDOUT;
    if (err != 0)
      settle(client, err);
  }
  if (client->state != UVX_CALL_NONE)
    uv_timer_start(&client->timer, on_timer,
                   client->in_flight ? time_left(client) : 0, 0);
}

/**
 * 迁移的最后一步：在 home 住下，接着完成调用，再报告迁移的结果。
 * @context home 的循环线程，不持锁。
 */
static void finish_migration(uvx_client_t* client, uvx_runloop_t* home,
                             int status) {
  move_in(client, home);
  resume_call(client);
  client->left_cb(client, status);
}

/**
 * 新家收到了客户。
 * @context 目的地的循环线程，不持锁。
 */
static void take_over(uvx_message_t* handover) {
  uvx_client_t* client = handover->data;
  finish_migration(client, client->destination, 0);
}

/**
 * 定时器关闭完毕，旧家不再指着客户，可以交出去了。投递一旦成功，这个线程就不能再碰它。
 * @context 旧家的循环线程，不持锁。
 */
static void hand_over(uv_handle_t* timer) {
  uvx_client_t* client = timer->data;

  client->handover.data = client;
  int err = uvx_post(client->destination, &client->handover, take_over);
  if (err != 0)
    finish_migration(client, client->home, err);
}

/**
 * 初始化客户，让它住在 home，不动它的 data。
 * @context home 的循环线程，不持锁。
 */
void uvx_client_init(uvx_runloop_t* home, uvx_client_t* client) {
  client->state = UVX_CALL_NONE;
  client->in_flight = false;
  move_in(client, home);
}

/**
 * 在线程池里执行 work_cb，再调用 done_cb，恰好一次。
 *
 * timeout 毫秒的定时器回调时还在排队，就不再执行，done_cb 得到 UV_ETIMEDOUT。
 * 已经开始的不会被打断，done_cb 得到 0。迁移之后重新提交失败，done_cb 得到那个错误。
 * @return 0；回调是 NULL 时是 UV_EINVAL；上一次调用没结束，或者正在迁移、关闭时是 UV_EBUSY；
 *   也可能是 uv_queue_work 的错误。
 * @context 客户的循环线程，不持锁。
 */
int uvx_client_call(uvx_client_t* client, uvx_work_cb work_cb,
                    uvx_client_cb done_cb, uint64_t timeout) {
  uv_loop_t* loop = &client->home->loop;
  if (work_cb == NULL || done_cb == NULL)
    return UV_EINVAL;
  if (client->state != UVX_CALL_NONE || is_leaving(client))
    return UV_EBUSY;

  client->work_cb = work_cb;
  client->done_cb = done_cb;
  int err = submit_call(client);
  if (err != 0)
    return err;

  uv_update_time(loop);
  uv_timer_start(&client->timer, on_timer, timeout, 0);
  client->deadline = uv_now(loop) + uv_timer_get_due_in(&client->timer);
  return 0;
}

/**
 * 把客户连同没结束的调用迁移到 destination。从发起迁移的回调返回起，到 moved_cb 开始为止，
 * 谁也不能使用客户。
 *
 * moved_cb 在新家得到 0；目的地已经开始停止时，客户留在旧家，moved_cb 在那里得到 UV_ESHUTDOWN。
 * @return 0；参数是 NULL 时是 UV_EINVAL；正在迁移或关闭时是 UV_EBUSY。
 * @context 客户的循环线程，不持锁。
 */
int uvx_client_migrate(uvx_client_t* client, uvx_runloop_t* destination,
                       uvx_client_cb moved_cb) {
  if (destination == NULL || moved_cb == NULL)
    return UV_EINVAL;
  if (is_leaving(client))
    return UV_EBUSY;

  client->destination = destination;
  client->left_cb = moved_cb;
  uv_timer_stop(&client->timer);
  if (!client->in_flight)
    uv_close((uv_handle_t*)&client->timer, hand_over);
  else if (try_cancel(client))
    client->state = UVX_CALL_WITHDRAWN;
  return 0;
}

/**
 * 客户的定时器关闭完毕。
 * @context 客户的循环线程，不持锁。
 */
static void on_closed(uv_handle_t* timer) {
  uvx_client_t* client = timer->data;
  if (client->left_cb != NULL)
    client->left_cb(client, 0);
}

/**
 * 关闭客户。closed_cb 可以释放它，也可以是 NULL。
 * @return 0；调用没结束，或者正在迁移、关闭时是 UV_EBUSY。
 * @context 客户的循环线程，不持锁。
 */
int uvx_client_close(uvx_client_t* client, uvx_client_cb closed_cb) {
  if (client->state != UVX_CALL_NONE || is_leaving(client))
    return UV_EBUSY;

  client->left_cb = closed_cb;
  uv_close((uv_handle_t*)&client->timer, on_closed);
  return 0;
}
