/**
 * @file
 * @brief --js：JavaScript 先说出下一个请求的出处，跟踪器再把它写进那个请求的记录。
 *
 * 两件事在同一个线程里一前一后地发生，所以不用锁，事后也不用按时间去配对。
 */
#pragma once

#include <stdbool.h>

/** 出处最多这么多字节。 */
#define TRACE_MAX_CALLER 511

void trace_expect_callers(void);
bool uvpool_announce_caller(const char* caller);
const char* trace_take_caller(void);
