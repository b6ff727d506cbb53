/**
 * @file
 * @brief 文件请求里会阻塞的那一步。
 */
#pragma once

#include <uv.h>

ssize_t uv__fs_syscall(uv_fs_t* req);
int uv__fs_stat(uv_fs_t* req, int fd, const char* path, int flags);
