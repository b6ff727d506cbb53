/**
 * @file
 * @brief 线程池和事件循环之间的桥：请求从循环出发，做完再回到循环。
 */
#pragma once

#include <post.h>
#include <uv.h>

int uv__work_submit(uv_loop_t* loop, struct uv__work* w,
                    enum uv__work_kind kind, void (*work)(struct uv__work* w),
                    void (*done)(struct uv__work* w, int status));
bool uv__work_poll(uv_loop_t* loop, bool may_sleep);
void uv__work_done(uv_async_t* wq_async);
void uv__cancelled(struct uv__work* w);

void uv__wait_for_results(uv_loop_t* loop);
uint64_t uv__spin_for_results(uv_loop_t* loop);
bool uv__completes_batch(uv_loop_t* loop);
