/**
 * @file
 * @brief 公开接口的总入口：使用者只需要包含这一个头文件。
 */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include <uv/errors.h>
#include <uv/thread.h>

#ifdef __cplusplus
}
#endif
