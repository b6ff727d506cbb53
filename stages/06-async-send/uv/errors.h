/**
 * @file
 * @brief 错误码。函数成功时返回 0，失败时返回一个负数。编号和名字与 libuv 一致。
 */
#pragma once

#include <errno.h>

/* clang-format off */
/** 对每个系统错误调用一次 X(名字)。它的错误码是 errno 值的相反数。 */
#define UV__SYSTEM_ERRORS(X) \
  X(EPERM) X(ENOENT) X(ESRCH) X(EINTR) X(EIO) X(ENXIO) X(E2BIG) X(ENOEXEC) \
  X(EBADF) X(EAGAIN) X(ENOMEM) X(EACCES) X(EFAULT) X(EBUSY) X(EEXIST) X(EXDEV) \
  X(ENODEV) X(ENOTDIR) X(EISDIR) X(EINVAL) X(ENFILE) X(EMFILE) X(ENOTTY) \
  X(ETXTBSY) X(EFBIG) X(ENOSPC) X(ESPIPE) X(EROFS) X(EMLINK) X(EPIPE) \
  X(ERANGE) X(ENAMETOOLONG) X(ENOSYS) X(ENOTEMPTY) X(ELOOP) X(EUNATCH) \
  X(ENODATA) X(ENONET) X(EPROTO) X(EOVERFLOW) X(EILSEQ) X(ENOTSOCK) \
  X(EDESTADDRREQ) X(EMSGSIZE) X(EPROTOTYPE) X(ENOPROTOOPT) X(EPROTONOSUPPORT) \
  X(ESOCKTNOSUPPORT) X(ENOTSUP) X(EAFNOSUPPORT) X(EADDRINUSE) X(EADDRNOTAVAIL) \
  X(ENETDOWN) X(ENETUNREACH) X(ECONNABORTED) X(ECONNRESET) X(ENOBUFS) \
  X(EISCONN) X(ENOTCONN) X(ESHUTDOWN) X(ETIMEDOUT) X(ECONNREFUSED) \
  X(EHOSTDOWN) X(EHOSTUNREACH) X(EALREADY) X(EREMOTEIO) X(ECANCELED)
/* clang-format on */

/** 对每个没有 errno 值的错误调用一次 X(名字, 编号, 说明)。说明和 libc 的一样用英文。 */
#define UV__OTHER_ERRORS(X) \
  X(EAI_ADDRFAMILY, -3000, "Host has no address of that family") \
  X(EAI_AGAIN, -3001, "Look-up failed for now; try again") \
  X(EAI_BADFLAGS, -3002, "Look-up flags are not valid") \
  X(EAI_CANCELED, -3003, "Look-up was canceled") \
  X(EAI_FAIL, -3004, "Look-up failed; retrying will not help") \
  X(EAI_FAMILY, -3005, "Cannot look up that address family") \
  X(EAI_MEMORY, -3006, "Look-up ran out of memory") \
  X(EAI_NODATA, -3007, "Host exists but has no address") \
  X(EAI_NONAME, -3008, "No such host or service") \
  X(EAI_OVERFLOW, -3009, "Name does not fit in the buffer") \
  X(EAI_SERVICE, -3010, "No such service for that socket type") \
  X(EAI_SOCKTYPE, -3011, "Cannot look up that socket type") \
  X(EAI_BADHINTS, -3013, "Look-up hints are not valid") \
  X(EAI_PROTOCOL, -3014, "Look-up gave an unknown protocol") \
  X(EFTYPE, -4028, "Wrong kind of file") \
  X(ECHARSET, -4080, "Text is not valid Unicode") \
  X(UNKNOWN, -4094, "Cause of failure is not known") \
  X(EOF, -4095, "Nothing more to read")

/** 把一个系统错误变成枚举常量，例如 UV_EBUSY。 */
#define UV__SYSTEM_CONSTANT(name) UV_##name = -(name),

/** 把一个其他错误变成枚举常量，例如 UV_EOF。 */
#define UV__OTHER_CONSTANT(name, code, text) UV_##name = (code),

/** 错误码。 */
typedef enum {
  UV__SYSTEM_ERRORS(UV__SYSTEM_CONSTANT) UV__OTHER_ERRORS(UV__OTHER_CONSTANT)
} uv_errno_t;

const char* uv_err_name(int err);
const char* uv_strerror(int err);
