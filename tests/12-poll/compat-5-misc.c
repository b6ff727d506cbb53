/* 其余的接口：读写字段的函数，以及杂项。 */
#include <net/if.h>
#include <sched.h>

#include <both_ways.h>
#include <spies.h>

TEST(accessors, "循环、句柄和请求的公开字段都能通过函数读写") {
  uv_timer_t timer;
  uv_handle_t* handle = (uv_handle_t*)&timer;
  uv_req_t* req = (uv_req_t*)&fs;
  set_up(false);
  assert_ok(uv_timer_init(&loop, &timer));
  assert_ok(FS(stat, "/"));

  uv_loop_set_data(&loop, handle);
  uv_handle_set_data(handle, req);
  uv_req_set_data(req, &loop);
  assert_true(uv_loop_get_data(&loop) == handle && loop.data == handle);
  assert_true(uv_handle_get_data(handle) == req && timer.data == req);
  assert_true(uv_req_get_data(req) == &loop && fs.data == &loop);
  assert_ptr_equal(uv_handle_get_loop(handle), &loop);
  assert_string_equal(uv_handle_type_name(uv_handle_get_type(handle)), "timer");
  assert_string_equal(uv_req_type_name(uv_req_get_type(req)), "fs");
  assert_true(uv_has_ref(handle));
  uv_unref(handle);
  assert_false(uv_has_ref(handle));

  assert_int_equal(uv_loop_size(), sizeof(loop));
  assert_int_equal(uv_handle_size(UV_TIMER), sizeof(timer));
  assert_int_equal(uv_req_size(UV_FS), sizeof(fs));
  assert_null(uv_handle_type_name(UV_UNKNOWN_HANDLE));
  assert_int_equal(uv_req_size(UV_UNKNOWN_REQ), SIZE_MAX);
}

TEST(loop_configure, "循环能配置成屏蔽 SIGPROF；别的信号和未知的选项被拒绝") {
  set_up(false);
  assert_ok(uv_loop_configure(&loop, UV_LOOP_BLOCK_SIGNAL, SIGPROF));
  assert_int_equal(uv_loop_configure(&loop, UV_LOOP_BLOCK_SIGNAL, SIGINT),
                   UV_EINVAL);
  assert_int_equal(uv_loop_configure(&loop, (uv_loop_option)99), UV_ENOSYS);
}

TEST(ip6_addr, "IPv6 地址可以带网卡的名字；写错的、太长的被拒绝") {
  struct sockaddr_in6 address;
  char too_long[200] = "";
  assert_ok(uv_ip6_addr("::1", 80, &address));
  assert_true(address.sin6_family == AF_INET6 &&
              ntohs(address.sin6_port) == 80);
  assert_memory_equal(&address.sin6_addr, &in6addr_loopback, 16);
  assert_ok(uv_ip6_addr("fe80::1%lo", 0, &address));
  assert_int_equal(address.sin6_scope_id, if_nametoindex("lo"));

  memset(too_long, '1', sizeof(too_long) - 1);
  assert_int_equal(uv_ip6_addr(too_long, 0, &address), UV_EINVAL);
  assert_int_equal(uv_ip6_addr("192.0.2.1", 0, &address), UV_EINVAL);
}

TEST(ip6_addr_edges, "最长的 IPv6 地址也可以带网卡的名字；NULL 被拒绝") {
  const char* longest = "0000:0000:0000:0000:0000:ffff:192.168.100.200%lo";
  struct sockaddr_in6 address;
  assert_ok(uv_ip6_addr(longest, 0, &address));
  assert_int_equal(address.sin6_addr.s6_addr[15], 200);
  assert_int_equal(uv_ip6_addr(NULL, 0, &address), UV_EINVAL);
}

TEST(error_texts_r,
     "错误码的文字能写进调用者的缓冲区，放不下就截短，不分配内存") {
  char text[40];
  int before = allocations();
  assert_string_equal(uv_err_name_r(uv_translate_sys_error(EBUSY), text, 40),
                      "EBUSY");
  assert_string_equal(uv_err_name_r(uv_translate_sys_error(UV_EOF), text, 3),
                      "EO");
  assert_string_equal(uv_strerror_r(UV_EIO, text, 0), "EO");
  assert_string_equal(uv_strerror_r(UV_EIO, text, 40), uv_strerror(UV_EIO));
  assert_string_equal(uv_strerror_r(7, text, 40), "Unknown system error 7");
  assert_int_equal(allocations(), before);
}

TEST(environment, "能读写环境变量；缓冲区太小时，得知需要多大") {
  char value[8];
  size_t size = 6;
  assert_ok(uv_os_setenv("UVPOOL_TEST", "中文"));
  assert_int_equal(uv_os_getenv("UVPOOL_TEST", value, &size), UV_ENOBUFS);
  assert_int_equal(size, 7);
  assert_ok(uv_os_getenv("UVPOOL_TEST", value, &size));
  assert_int_equal(size, 6);
  assert_string_equal(value, "中文");
  assert_ok(uv_os_unsetenv("UVPOOL_TEST"));
  assert_int_equal(uv_os_getenv("UVPOOL_TEST", value, &size), UV_ENOENT);
  assert_int_equal(uv_os_setenv("a=b", ""), UV_EINVAL);
  assert_int_equal(uv_os_unsetenv(NULL), UV_EINVAL);
}

TEST(parallelism, "可用的核数跟随 CPU 亲和性") {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  assert_ok(sched_setaffinity(0, sizeof(one), &one));
  assert_int_equal(uv_available_parallelism(), 1);
}
