/**
 * @file
 * @brief 重放时，把发生的每件事写到标准输出。
 */
#pragma once

#include <stddef.h>

#include <state.h>

void trace_enable(void);
void trace_mute(bool muted);
void trace_watch(const void* address, size_t size);
void trace_thread(const struct thread* thread, const char* op,
                  const void* object, long value, const char* text);

/** 记下正在运行的线程做的一件事。 */
static inline void trace(const char* op, const void* object, long value) {
  trace_thread(self, op, object, value, "");
}
