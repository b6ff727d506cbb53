#include <runner.h>
#include <uv.h>

TEST(half_linked_queue, "完成队列正改到一半，uv_loop_fork 也不受影响") {
  static uv_loop_t loop;
  static struct uv__queue unlinked;
  assert_ok(uv_loop_init(&loop));
  loop.wq.next = &unlinked;
  assert_ok(uv_loop_fork(&loop));
  assert_true(loop.wq.next == &loop.wq && loop.wq.prev == &loop.wq);
}
