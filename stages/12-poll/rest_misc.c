/**
 * @file
 * @brief 与循环无关的杂项：IPv6 地址、错误码、环境变量。
 */
#include <net/if.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <uv.h>

/** 把 "::1" 或 "fe80::1%eth0" 这样的文字和端口号拼成一个地址。返回 0 或 UV_EINVAL。 */
int uv_ip6_addr(const char* ip, int port, struct sockaddr_in6* address) {
  char bare[INET6_ADDRSTRLEN] = "";

  *address =
      (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
  if (ip == NULL || strcspn(ip, "%") >= sizeof(bare))
    return UV_EINVAL;

  const char* zone = strchrnul(ip, '%');
  memcpy(bare, ip, zone - ip);
  if (*zone == '%') /* 不认识的网卡得到 0，不算错。 */
    address->sin6_scope_id = if_nametoindex(zone + 1);
  return inet_pton(AF_INET6, bare, &address->sin6_addr) == 1 ? 0 : UV_EINVAL;
}

/** 把 errno 值换成错误码；已经是错误码的不变。 */
int uv_translate_sys_error(int sys_errno) {
  return sys_errno > 0 ? -sys_errno : sys_errno;
}

/** 系统错误的分支。 */
#define SYSTEM_CASE(name) case UV_##name:

/** 其他错误的分支。 */
#define OTHER_CASE(name, code, text) case (code):

/** 把 text_of(err) 写进 buf。未知的错误码不去问 text_of，它会为此占用内存。 */
static char* copy_text(const char* (*text_of)(int), int err, char* buf,
                       size_t size) {
  switch (err) {
    UV__SYSTEM_ERRORS(SYSTEM_CASE)
    UV__OTHER_ERRORS(OTHER_CASE)
    snprintf(buf, size, "%s", text_of(err));
    return buf;
  }
  snprintf(buf, size, "Unknown system error %d", err);
  return buf;
}

/** 把错误码的名字写进 buf，放不下就截短。返回 buf。 */
char* uv_err_name_r(int err, char* buf, size_t size) {
  return copy_text(uv_err_name, err, buf, size);
}

/** 把错误码的说明写进 buf，放不下就截短。返回 buf。 */
char* uv_strerror_r(int err, char* buf, size_t size) {
  return copy_text(uv_strerror, err, buf, size);
}

/**
 * 把环境变量的值写进有 *size 个字节的 buf，再把 *size 改成值的长度。
 * @return 0；没有设置是 UV_ENOENT；放不下是 UV_ENOBUFS，这时 *size 是需要的字节数。
 * @context 任何线程，但不能有别的线程同时修改环境变量。
 */
int uv_os_getenv(const char* name, char* buf, size_t* size) {
  if (name == NULL || buf == NULL || size == NULL || *size == 0)
    return UV_EINVAL;
  const char* value = getenv(name);
  if (value == NULL)
    return UV_ENOENT;

  size_t length = strlen(value);
  bool fits = length < *size;
  if (fits)
    memcpy(buf, value, length + 1);
  *size = fits ? length : length + 1;
  return fits ? 0 : UV_ENOBUFS;
}

/**
 * 设置环境变量。返回 0 或错误码。
 * @context 任何线程，但不能有别的线程同时读写环境变量；域名查询也会读。
 */
int uv_os_setenv(const char* name, const char* value) {
  if (name == NULL || value == NULL)
    return UV_EINVAL;
  return setenv(name, value, 1) == 0 ? 0 : -errno;
}

/**
 * 删除环境变量。返回 0 或错误码。
 * @context 同 uv_os_setenv。
 */
int uv_os_unsetenv(const char* name) {
  if (name == NULL)
    return UV_EINVAL;
  return unsetenv(name) == 0 ? 0 : -errno;
}
