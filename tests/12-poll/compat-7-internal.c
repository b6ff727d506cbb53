/* 其余的接口：从外面看不到的部分。 */
#include <limits.h>

#include <both_ways.h>
#include <cpu_count.h>

TEST(loop_options, "只有屏蔽 SIGPROF 的配置会生效；不支持统计空闲的时间") {
  set_up(false);
  assert_int_equal(uv_loop_configure(&loop, UV_METRICS_IDLE_TIME), UV_ENOSYS);
  uv_loop_configure(&loop, UV_LOOP_BLOCK_SIGNAL, SIGINT);
  assert_false(loop.blocks_sigprof);
  assert_ok(uv_loop_configure(&loop, UV_LOOP_BLOCK_SIGNAL, SIGPROF));
  assert_true(loop.blocks_sigprof);
}

TEST(cpu_quota, "cgroup 的配额取各级里最紧的，向下取整，至少一个核") {
  enter_new_directory();
  assert_ok(mkdir("a", 0700) | mkdir("a/b", 0700));
  create("a/b/cpu.max", "max 100000\n");
  assert_int_equal(uv__cpu_quota(".", "/a/b"), UINT_MAX);
  create("cpu.max", "800000 100000\n");
  assert_int_equal(uv__cpu_quota(".", "/"), 8);
  create("a/cpu.max", "250000 100000\n");
  assert_int_equal(uv__cpu_quota(".", "/a/b"), 2);
  create("a/b/cpu.max", "1000 100000\n");
  assert_int_equal(uv__cpu_quota(".", "/a/b"), 1);
}
