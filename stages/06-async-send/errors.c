/**
 * @file
 * @brief 把错误码变成文字。这些函数在任何线程里都可以调用。
 */
#include <stdio.h>

#include <uv.h>

/** 描述表里没有的错误码。结果在本线程下一次调用它之前有效。 */
static const char* describe_unknown(int err) {
  static _Thread_local char text[40];
  snprintf(text, sizeof(text), "Unknown system error %d", err);
  return text;
}

/** 把表里的一行变成返回名字的分支。 */
#define RETURN_NAME(name, code, text) \
  case (code): \
    return #name;

/** 把表里的一行变成返回说明的分支。 */
#define RETURN_TEXT(name, code, text) \
  case (code): \
    return (text);

/** 错误码的名字，例如 "EBUSY"。 */
const char* uv_err_name(int err) {
  switch (err) { UV__ERRORS(RETURN_NAME) }
  return describe_unknown(err);
}

/** 错误码的英文说明。 */
const char* uv_strerror(int err) {
  switch (err) { UV__ERRORS(RETURN_TEXT) }
  return describe_unknown(err);
}
