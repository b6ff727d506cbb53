/**
 * @file
 * @brief 信号的两半互相调用的函数，以及它们留给循环的入口。
 */
#pragma once

#include <uv.h>

void uv__signal_global_init(void);
void uv__signal_lock(void);
void uv__signal_unlock(void);
int uv__signal_listen(uv_signal_t* handle);
void uv__signal_unlisten(uv_signal_t* handle);

void uv__run_signals(uv_loop_t* loop);
void uv__signal_suspend(uv_loop_t* loop);
void uv__signal_resume(uv_loop_t* loop);
