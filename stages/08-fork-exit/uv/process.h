/**
 * @file
 * @brief 进程的两件大事：fork 和退出。
 */
#pragma once

#include <uv/loop_types.h>

int uv_loop_fork(uv_loop_t* loop);
void uv_library_shutdown(void);
