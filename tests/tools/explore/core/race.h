/**
 * @file
 * @brief 记着每个地址被谁碰过，由此发现数据竞争和释放后使用。
 */
#pragma once

#include <state.h>

/** 访问的方式。前三种可以按位组合；释放是一次写，此后谁也不能再碰。 */
enum access { READ = 0, WRITE = 1, ATOMIC = 2, FREE = 4 | WRITE };

void race_rewind(void);
void race_tolerate(uintptr_t address);
bool race_is_tolerated(const void* address);
void race_check(const void* address, size_t span, enum access how);
