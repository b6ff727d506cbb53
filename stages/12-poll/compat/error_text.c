/**
 * @file
 * @brief 错误码的换算，和不占用内存的错误文字。
 */
#include <stdio.h>

#include <uv.h>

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
