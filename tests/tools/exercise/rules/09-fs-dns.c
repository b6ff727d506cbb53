#include <string.h>

#include <expect.h>
#include <request.h>
#include <runner.h>

static uv_fs_t req;

static void scrap(uv_fs_t* done) {
  expect(done->heap_bufs == NULL, "回调时，bufs 的副本还没有释放。");
  memset(done, 0xa5, sizeof(*done));
}

TEST(callback_may_free, "回调可以不清理就释放请求，bufs 的副本不泄漏") {
  static uv_buf_t bufs[32];
  assert_ok(
      uv_fs_read(uv_default_loop(), &req, -1, bufs, COUNT(bufs), 0, scrap));
  finish(uv_default_loop());
}

TEST(refused_garbage, "没初始化过的请求被拒绝之后，也能取消和清理") {
  memset(&req, 0xa5, sizeof(req));
  assert_int_equal(uv_fs_stat(uv_default_loop(), &req, NULL, scrap), UV_EINVAL);
  assert_true(uv_cancel((uv_req_t*)&req) != 0);
  uv_fs_req_cleanup(&req);
}
