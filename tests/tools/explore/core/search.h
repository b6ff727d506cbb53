/**
 * @file
 * @brief 在“选择”组成的树上做深度优先搜索。
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** 一次执行最多走这么多步，再多就当它停不下来。 */
#define MAX_STEPS 2000

/** 一步至多带来三个岔口：轮到谁，唤醒谁，写缓冲里的值落不落地。 */
#define MAX_FORKS (3 * MAX_STEPS)

void search_start(int preemptions);
void search_follow(const char* choices);
int search_choose(int free_options, int all_options);
int search_depth(void);
bool search_retraces(int forks);
bool search_visited(uint64_t state);
bool search_backtrack(void);
void search_describe(char* choices);
