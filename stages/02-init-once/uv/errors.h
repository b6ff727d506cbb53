/**
 * @file
 * @brief 错误码。函数成功时返回 0，失败时返回 errno 值的相反数。
 */
#pragma once

#include <errno.h>

/** 错误码。 */
typedef enum {
  UV_EAGAIN = -EAGAIN, /**< 资源暂时不够，例如线程数到了系统的上限 */
  UV_EINVAL = -EINVAL, /**< 参数无效，或者此时不能这样调用 */
} uv_errno_t;
