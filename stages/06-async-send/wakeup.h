/**
 * @file
 * @brief 唤醒描述符。
 */
#pragma once

#include <uv/loop_types.h>

int uv__wakeup_open(struct uv__wakeup* wakeup);
void uv__wakeup_close(struct uv__wakeup* wakeup);
void uv__wakeup_send(const struct uv__wakeup* wakeup);
void uv__wakeup_drain(const struct uv__wakeup* wakeup);
