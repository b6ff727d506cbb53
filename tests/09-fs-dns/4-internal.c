/* 第 9 阶段的内部：错误码和域名的转换，参数的副本。 */
#include <errno.h>

#include <both_ways.h>
#include <dns_error.h>
#include <idna.h>

TEST(dns_error_codes,
     "系统错误还原成 errno，不认识的查询错误算作 UV_EAI_FAIL") {
  errno = EMFILE;
  assert_int_equal(uv__dns_error(EAI_SYSTEM), UV_EMFILE);
  errno = 0;
  assert_int_equal(uv__dns_error(EAI_SYSTEM), UV_EAI_FAIL);
  assert_int_equal(uv__dns_error(EAI_IDN_ENCODE), UV_EAI_FAIL);
}

TEST(punycode, "中文域名会转成 Punycode") {
  static const char* const good[][2] = {
      {"Example.test.", "Example.test."},
      {"例子。测试", "xn--fsqu00a.xn--0zwm56d"},
      {"bücher．test", "xn--bcher-kva.test"},
      {"线程pool池池😀.test", "xn--pool-jz6ia106vgtiw859f.test"},
  };
  char ascii[UV__HOSTNAME_SIZE];

  for (int i = 0; i < COUNT(good); i++) {
    assert_ok(uv__idna_toascii(good[i][0], ascii));
    assert_string_equal(ascii, good[i][1]);
  }
}

TEST(refused_keeps_nothing, "被拒绝的文件请求，已经释放了参数的副本") {
  const uv_buf_t bufs[5] = {{"x", 1}};
  set_up(true);
  uv_library_shutdown();
  assert_int_equal(uv_fs_stat(&loop, &fs, "/", on_fs), UV_EINVAL);
  assert_null(fs.heap_paths);
  assert_int_equal(uv_fs_write(&loop, &fs, 1, bufs, 5, 0, on_fs), UV_EINVAL);
  assert_null(fs.heap_bufs);
}
