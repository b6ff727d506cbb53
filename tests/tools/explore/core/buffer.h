/**
 * @file
 * @brief 写缓冲：正在运行的线程已经写下、别人还看不见的值。
 */
#pragma once

#include <stddef.h>

#include <state.h>

void buffer_push(struct store store);
void buffer_land(void);
const struct store* buffer_find(const void* address, size_t size);
