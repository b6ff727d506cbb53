/* 第 6 阶段的承诺：错误码的文字。 */
#include <limits.h>
#include <string.h>

#include <runner.h>
#include <spies.h>
#include <uv.h>

TEST(error_names, "错误码有名字；系统错误的说明来自 libc") {
  assert_int_equal(UV_EBUSY, -EBUSY);
  assert_string_equal(uv_err_name(UV_ECANCELED), "ECANCELED");
  assert_string_equal(uv_err_name(UV_ENOTSUP), "ENOTSUP");
  assert_string_equal(uv_err_name(UV_EOF), "EOF");
  assert_string_equal(uv_strerror(UV_EINVAL), strerror(EINVAL));
  assert_string_equal(uv_strerror(UV_EAI_NONAME), "No such host or service");
}

TEST(unknown_errors, "不认识的错误码各有各的文字，一直有效，也不越积越多") {
  const char* first = uv_strerror(-9999);
  const char* second = uv_err_name(INT_MIN);
  assert_string_equal(first, "Unknown system error -9999");
  assert_string_equal(second, "Unknown system error -2147483648");

  fail_after(&spy_calloc, 0, ENOMEM);
  assert_ptr_equal(uv_strerror(-9999), first);
  assert_string_equal(uv_strerror(-9998), "Unknown system error");
}
