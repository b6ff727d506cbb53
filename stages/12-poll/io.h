/**
 * @file
 * @brief 观察者的操作。
 */
#pragma once

#include <stdbool.h>

#include <uv/loop_types.h>

void uv__io_init(uv__io_t* w, uv__io_cb cb, int fd);
int uv__io_check_fd(uv_loop_t* loop, int fd);
int uv__io_start(uv_loop_t* loop, uv__io_t* w, unsigned events);
void uv__io_stop(uv_loop_t* loop, uv__io_t* w);
int uv__io_rearm(uv_loop_t* loop);

bool uv__io_mark_ready(uv_loop_t* loop, int fd, unsigned revents);
void uv__io_unmark(uv__io_t* w);
void uv__io_dispatch(uv_loop_t* loop);
