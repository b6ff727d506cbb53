/**
 * @file
 * @brief 所有文件操作共用的入口。
 */
#pragma once

#include <uv.h>

int uv__fs_start(uv_loop_t* loop, uv_fs_t* req, uv_fs_cb cb, uv_fs_type fs_type,
                 const struct uv__fs_args* args);
