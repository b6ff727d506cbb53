/**
 * @file
 * @brief IPv6 地址的文字写法。
 */
#include <net/if.h>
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
