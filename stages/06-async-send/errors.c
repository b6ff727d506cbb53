/**
 * @file
 * @brief 把错误码变成文字。这些函数在任何线程里都可以调用，返回的文字一直有效。
 */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <uv.h>

/** 表里没有的一个错误码。 */
struct unknown_error {
  struct unknown_error* next; /**< 更早遇到的那一个 */
  int code;                   /**< 错误码 */
  char text[36];              /**< 它的描述 */
};

/** 遇到过的未知错误码。只增不减，所以不用加锁。 */
static struct unknown_error* _Atomic unknown_errors;

/**
 * 描述表里没有的错误码。每个错误码只占一份内存。
 * @context 任何线程，不必持锁。
 */
static const char* describe_unknown(int err) {
  struct unknown_error* known = unknown_errors;
  for (; known != NULL; known = known->next)
    if (known->code == err)
      return known->text;

  struct unknown_error* added = calloc(1, sizeof(*added));
  if (added == NULL)
    return "Unknown system error";
  added->code = err;
  snprintf(added->text, sizeof(added->text), "Unknown system error %d", err);
  while (!atomic_compare_exchange_weak(&unknown_errors, &added->next, added))
    continue;
  return added->text;
}

/** 系统错误的分支，返回名字。 */
#define SYSTEM_NAME(name) \
  case UV_##name: \
    return #name;

/** 其他错误的分支，返回名字。 */
#define OTHER_NAME(name, code, text) \
  case (code): \
    return #name;

/** 系统错误的分支，向 libc 要说明。 */
#define SYSTEM_TEXT(name) \
  case UV_##name: \
    return strerror(name);

/** 其他错误的分支，返回表里的说明。 */
#define OTHER_TEXT(name, code, text) \
  case (code): \
    return (text);

/** 错误码的名字，例如 "EBUSY"。 */
const char* uv_err_name(int err) {
  switch (err) { UV__SYSTEM_ERRORS(SYSTEM_NAME) UV__OTHER_ERRORS(OTHER_NAME) }
  return describe_unknown(err);
}

/** 错误码的说明。 */
const char* uv_strerror(int err) {
  switch (err) { UV__SYSTEM_ERRORS(SYSTEM_TEXT) UV__OTHER_ERRORS(OTHER_TEXT) }
  return describe_unknown(err);
}
