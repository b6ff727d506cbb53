/**
 * @file
 * @brief 表示“已取消”的哨兵。
 */
#pragma once

#include <uv/req.h>

void uv__cancelled(struct uv__work* w);
