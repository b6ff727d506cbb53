/**
 * @file
 * @brief 把 libc 的 EAI_* 换成我们的错误码。
 *
 * 它们自成一套编号，和 errno 的相反数有重叠，不能原样返回。
 */
#include <dns_error.h>
#include <uv.h>

/** 一个把 libc 的错误码换成同名错误码的分支。 */
#define TRANSLATE(name) \
  case name: \
    return UV_##name

/**
 * 转换 getaddrinfo 或 getnameinfo 的返回值。
 * @context 刚做完查询的那个线程：errno 是每个线程各一份的。
 */
int uv__dns_error(int code) {
  switch (code) {
    TRANSLATE(EAI_ADDRFAMILY);
    TRANSLATE(EAI_AGAIN);
    TRANSLATE(EAI_BADFLAGS);
    TRANSLATE(EAI_CANCELED);
    TRANSLATE(EAI_FAMILY);
    TRANSLATE(EAI_MEMORY);
    TRANSLATE(EAI_NODATA);
    TRANSLATE(EAI_NONAME);
    TRANSLATE(EAI_OVERFLOW);
    TRANSLATE(EAI_SERVICE);
    TRANSLATE(EAI_SOCKTYPE);
    case EAI_SYSTEM:
      return errno != 0 ? -errno : UV_EAI_FAIL;
    default:
      return code == 0 ? 0 : UV_EAI_FAIL;
  }
}
