/* 第 9 阶段的承诺：域名查询和随机数。 */
#include <lookups.h>
#include <spies.h>

/* 照当前的用法得到结果：同步的看返回值，异步的看回调记下的 status。 */
static int outcome(int returned, void** data) {
  static int status;
  if (chosen_loop == NULL)
    return returned;
  *data = &status;
  await_callback(returned);
  return status;
}

static int look_up(const char* host, const char* service) {
  return outcome(
      uv_getaddrinfo(chosen_loop, &lookup, chosen_loop ? on_lookup : NULL, host,
                     service, &numeric),
      &lookup.data);
}

static int name_of(const void* address) {
  return outcome(
      uv_getnameinfo(&loop, &reverse, chosen_loop ? on_reverse : NULL, address,
                     NUMERIC_NAMES),
      &reverse.data);
}

static int roll(void) {
  return outcome(uv_random(chosen_loop, &dice, noise, sizeof(noise), 0,
                           chosen_loop ? on_dice : NULL),
                 &dice.data);
}

static void assert_found(const char* ip, int port) {
  struct sockaddr_in expected;
  assert_ok(uv_ip4_addr(ip, port, &expected));
  assert_int_equal(lookup.addrinfo->ai_socktype, SOCK_STREAM);
  assert_memory_equal(lookup.addrinfo->ai_addr, &expected, sizeof(expected));
  uv_freeaddrinfo(lookup.addrinfo);
}

TEST_BOTH(getaddrinfo, "能由名字查到地址，查不到时得到 UV_EAI_ 开头的错误码") {
  set_up(n);
  assert_ok(look_up("192.0.2.1", "80"));
  assert_found("192.0.2.1", 80);
  assert_ok(look_up("192。0。2。1", NULL));
  assert_found("192.0.2.1", 0);
  assert_ok(look_up(NULL, "80"));
  uv_freeaddrinfo(lookup.addrinfo);

  assert_int_equal(look_up("not-a-number", NULL), UV_EAI_NONAME);
  uv_freeaddrinfo(lookup.addrinfo);
  fail_after(&spy_getaddrinfo, 0, EAI_AGAIN);
  assert_int_equal(look_up("192.0.2.1", NULL), UV_EAI_AGAIN);
}

TEST_BOTH(getnameinfo, "能由 IPv4 和 IPv6 地址查到名字") {
  const struct sockaddr_in6 v6 = {.sin6_family = AF_INET6,
                                  .sin6_addr = IN6ADDR_LOOPBACK_INIT};
  struct sockaddr_in v4;
  set_up(n);
  assert_ok(uv_ip4_addr("192.0.2.1", 8080, &v4));
  assert_ok(name_of(&v4));
  assert_string_equal(reverse.host, "192.0.2.1");
  assert_string_equal(reverse.service, "8080");
  assert_ok(name_of(&v6));
  assert_string_equal(reverse.host, "::1");

  fail_after(&spy_getnameinfo, 0, EAI_NONAME);
  assert_int_equal(name_of(&v4), UV_EAI_NONAME);
}

TEST(lookups_copy_arguments, "提交之后，调用者可以改写查询的每个参数") {
  char host[] = "192.0.2.1", service[] = "80";
  struct addrinfo hints = numeric;
  struct sockaddr_in address;
  set_up_blocked();
  assert_ok(uv_ip4_addr(host, 80, &address));

  assert_ok(uv_getaddrinfo(&loop, &lookup, on_lookup, host, service, &hints));
  assert_ok(uv_getnameinfo(&loop, &reverse, on_reverse, (void*)&address,
                           NUMERIC_NAMES));
  host[2] = service[0] = '9';
  hints.ai_socktype = SOCK_DGRAM;
  address.sin_addr.s_addr = 0;
  release_and_finish();
  assert_found("192.0.2.1", 80);
  assert_string_equal(reverse.host, "192.0.2.1");
}

TEST(idna, "空的、太长的、不是 UTF-8 的名字被拒绝") {
  static const char* const bad[] = {
      "", "\xC0\xAE", "\xE4\xB8", "\xC0\xFD\xD7\xD3", "\xED\xA0\x80", "\x80"};
  char name[300] = "";

  for (int i = 0; i < COUNT(bad); i++)
    assert_int_equal(look_up(bad[i], NULL), UV_EINVAL);
  for (int length = 1; length < COUNT(name); length++) {
    name[length - 1] = 'a';
    assert_int_equal(look_up(name, NULL),
                     length < 256 ? UV_EAI_NONAME : UV_EINVAL);
  }
}

TEST_BOTH(random, "随机数会填满整个缓冲区") {
  char earlier[sizeof(noise)];
  set_up(n);
  assert_ok(roll());
  memcpy(earlier, noise, sizeof(noise));
  assert_ok(roll());
  for (size_t i = 0; i < sizeof(noise); i += 8)
    assert_memory_not_equal(earlier + i, noise + i, 8);

  assert_ok(uv_random(NULL, NULL, noise, sizeof(noise), 0, NULL));
  assert_ok(uv_random(NULL, NULL, NULL, 0, 0, NULL));
}

TEST_BOTH(random_fails, "取不到随机数时得到错误码") {
  set_up(n);
  fail_after(&spy_getrandom, 0, EIO);
  assert_int_equal(roll(), UV_EIO);
}

TEST(random_sync_ignores_request, "同步取随机数不碰请求，哪怕它正在途中") {
  static int status = NO_CALLBACK;
  char other[8];
  set_up_blocked();
  dice.data = &status;
  assert_ok(uv_random(&loop, &dice, noise, sizeof(noise), 0, on_dice));
  assert_ok(uv_random(&loop, &dice, other, sizeof(other), 0, NULL));
  release_and_finish();
  assert_ok(status);
}
