/**
 * @file
 * @brief 读写环境变量。
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <uv.h>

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
