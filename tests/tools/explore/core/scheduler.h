/**
 * @file
 * @brief 调度器：在每个调度点上决定接下来轮到哪个线程。
 */
#pragma once

#include <state.h>

/** 一次执行的结局。 */
struct outcome {
  const char* failure; /**< 失败的种类；NULL 表示没有出错 */
  int steps;           /**< 走了几步 */
  int misfires;        /**< 其中有几次虚假唤醒 */
};

void scheduler_setup(void);
struct outcome scheduler_run(void* (*entry)(void*), bool may_prune);
struct thread* scheduler_spawn(void* (*entry)(void*), void* argument);
bool scheduler_await(struct step step);
struct thread* scheduler_pick(struct thread** candidates, int count);
bool scheduler_decide(const char* question, const void* object, bool costs);
void scheduler_set_scripted(bool scripted);
_Noreturn void fail(const char* kind, const void* object, long value,
                    const char* text);
