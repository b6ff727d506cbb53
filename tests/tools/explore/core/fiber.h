/**
 * @file
 * @brief 纤程：各有各的栈，轮流使用同一个真正的线程。
 */
#pragma once

#include <stdbool.h>

/** 最多模拟几个线程。 */
#define MAX_THREADS 8

/** 探索器自己的纤程，编号排在被模拟的线程后面。 */
#define EXPLORER MAX_THREADS

void fiber_setup(void (*entry)(void));
void fiber_rewind(int fiber);
void fiber_switch(int from, int to);
bool fiber_owns(const void* address);
