/**
 * @file
 * @brief 错误码。函数成功时返回 0，失败时返回一个负数。
 *
 * 系统里有对应 errno 值的，错误码就是它的相反数。编号、名字和英文说明都是接口的一部分，与 libuv 一致。
 */
#pragma once

#include <errno.h>

/** 对每个错误调用一次 X(名字, 编号, 说明)。 */
#define UV__ERRORS(X) \
  X(EPERM, -EPERM, "operation not permitted") \
  X(ENOENT, -ENOENT, "no such file or directory") \
  X(ESRCH, -ESRCH, "no such process") \
  X(EINTR, -EINTR, "interrupted system call") \
  X(EIO, -EIO, "i/o error") \
  X(ENXIO, -ENXIO, "no such device or address") \
  X(E2BIG, -E2BIG, "argument list too long") \
  X(ENOEXEC, -ENOEXEC, "exec format error") \
  X(EBADF, -EBADF, "bad file descriptor") \
  X(EAGAIN, -EAGAIN, "resource temporarily unavailable") \
  X(ENOMEM, -ENOMEM, "not enough memory") \
  X(EACCES, -EACCES, "permission denied") \
  X(EFAULT, -EFAULT, "bad address in system call argument") \
  X(EBUSY, -EBUSY, "resource busy or locked") \
  X(EEXIST, -EEXIST, "file already exists") \
  X(EXDEV, -EXDEV, "cross-device link not permitted") \
  X(ENODEV, -ENODEV, "no such device") \
  X(ENOTDIR, -ENOTDIR, "not a directory") \
  X(EISDIR, -EISDIR, "illegal operation on a directory") \
  X(EINVAL, -EINVAL, "invalid argument") \
  X(ENFILE, -ENFILE, "file table overflow") \
  X(EMFILE, -EMFILE, "too many open files") \
  X(ENOTTY, -ENOTTY, "inappropriate ioctl for device") \
  X(ETXTBSY, -ETXTBSY, "text file is busy") \
  X(EFBIG, -EFBIG, "file too large") \
  X(ENOSPC, -ENOSPC, "no space left on device") \
  X(ESPIPE, -ESPIPE, "invalid seek") \
  X(EROFS, -EROFS, "read-only file system") \
  X(EMLINK, -EMLINK, "too many links") \
  X(EPIPE, -EPIPE, "broken pipe") \
  X(ERANGE, -ERANGE, "result too large") \
  X(ENAMETOOLONG, -ENAMETOOLONG, "name too long") \
  X(ENOSYS, -ENOSYS, "function not implemented") \
  X(ENOTEMPTY, -ENOTEMPTY, "directory not empty") \
  X(ELOOP, -ELOOP, "too many symbolic links encountered") \
  X(EUNATCH, -EUNATCH, "protocol driver not attached") \
  X(ENODATA, -ENODATA, "no data available") \
  X(ENONET, -ENONET, "machine is not on the network") \
  X(EPROTO, -EPROTO, "protocol error") \
  X(EOVERFLOW, -EOVERFLOW, "value too large for defined data type") \
  X(EILSEQ, -EILSEQ, "illegal byte sequence") \
  X(ENOTSOCK, -ENOTSOCK, "socket operation on non-socket") \
  X(EDESTADDRREQ, -EDESTADDRREQ, "destination address required") \
  X(EMSGSIZE, -EMSGSIZE, "message too long") \
  X(EPROTOTYPE, -EPROTOTYPE, "protocol wrong type for socket") \
  X(ENOPROTOOPT, -ENOPROTOOPT, "protocol not available") \
  X(EPROTONOSUPPORT, -EPROTONOSUPPORT, "protocol not supported") \
  X(ESOCKTNOSUPPORT, -ESOCKTNOSUPPORT, "socket type not supported") \
  X(ENOTSUP, -ENOTSUP, "operation not supported on socket") \
  X(EAFNOSUPPORT, -EAFNOSUPPORT, "address family not supported") \
  X(EADDRINUSE, -EADDRINUSE, "address already in use") \
  X(EADDRNOTAVAIL, -EADDRNOTAVAIL, "address not available") \
  X(ENETDOWN, -ENETDOWN, "network is down") \
  X(ENETUNREACH, -ENETUNREACH, "network is unreachable") \
  X(ECONNABORTED, -ECONNABORTED, "software caused connection abort") \
  X(ECONNRESET, -ECONNRESET, "connection reset by peer") \
  X(ENOBUFS, -ENOBUFS, "no buffer space available") \
  X(EISCONN, -EISCONN, "socket is already connected") \
  X(ENOTCONN, -ENOTCONN, "socket is not connected") \
  X(ESHUTDOWN, -ESHUTDOWN, "cannot send after transport endpoint shutdown") \
  X(ETIMEDOUT, -ETIMEDOUT, "connection timed out") \
  X(ECONNREFUSED, -ECONNREFUSED, "connection refused") \
  X(EHOSTDOWN, -EHOSTDOWN, "host is down") \
  X(EHOSTUNREACH, -EHOSTUNREACH, "host is unreachable") \
  X(EALREADY, -EALREADY, "connection already in progress") \
  X(EREMOTEIO, -EREMOTEIO, "remote I/O error") \
  X(ECANCELED, -ECANCELED, "operation canceled") \
  X(EAI_ADDRFAMILY, -3000, "address family not supported") \
  X(EAI_AGAIN, -3001, "temporary failure") \
  X(EAI_BADFLAGS, -3002, "bad ai_flags value") \
  X(EAI_CANCELED, -3003, "request canceled") \
  X(EAI_FAIL, -3004, "permanent failure") \
  X(EAI_FAMILY, -3005, "ai_family not supported") \
  X(EAI_MEMORY, -3006, "out of memory") \
  X(EAI_NODATA, -3007, "no address") \
  X(EAI_NONAME, -3008, "unknown node or service") \
  X(EAI_OVERFLOW, -3009, "argument buffer overflow") \
  X(EAI_SERVICE, -3010, "service not available for socket type") \
  X(EAI_SOCKTYPE, -3011, "socket type not supported") \
  X(EAI_BADHINTS, -3013, "invalid value for hints") \
  X(EAI_PROTOCOL, -3014, "resolved protocol is unknown") \
  X(EFTYPE, -4028, "inappropriate file type or format") \
  X(ECHARSET, -4080, "invalid Unicode character") \
  X(UNKNOWN, -4094, "unknown error") \
  X(EOF, -4095, "end of file")

/** 把表里的一行变成枚举常量，例如 UV_EBUSY。 */
#define UV__ERROR_CONSTANT(name, code, text) UV_##name = (code),

/** 错误码。 */
typedef enum { UV__ERRORS(UV__ERROR_CONSTANT) } uv_errno_t;

const char* uv_err_name(int err);
const char* uv_strerror(int err);
