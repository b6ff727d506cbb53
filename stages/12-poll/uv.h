/**
 * @file
 * @brief 公开接口的总入口：使用者只需要包含这一个头文件。
 */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include <uv/async.h>
#include <uv/cancel.h>
#include <uv/clock.h>
#include <uv/compat.h>
#include <uv/dns.h>
#include <uv/errors.h>
#include <uv/fs.h>
#include <uv/handle.h>
#include <uv/hook.h>
#include <uv/loop.h>
#include <uv/poll.h>
#include <uv/process.h>
#include <uv/queue_work.h>
#include <uv/random.h>
#include <uv/signal.h>
#include <uv/thread.h>
#include <uv/timer.h>

#ifdef __cplusplus
}
#endif
