#include <async_fixture.h>
#include <expect.h>
#include <spies.h>

TEST(send_takes_no_lock, "发送不加锁") {
  set_up(count_call);
  uv_async_send(&async);
  expect(spy_pthread_mutex_lock.calls == 0, "它加了锁。");
}

static void send_again_once(uv_async_t* handle) {
  if (++calls == 1)
    uv_async_send(handle);
}

TEST(one_callback_per_round, "醒来一次，每个句柄最多回调一次") {
  set_up(send_again_once);
  uv_async_send(&async);
  uv_run(&loop, UV_RUN_NOWAIT);
  expect(calls <= 1, "回调了 %d 次。", calls);
}
