/**
 * @file
 * @brief 替每个线程保管下一个请求的出处。
 */
#include <string.h>

#include <trace/caller.h>
#include <trace/tracer.h>

/** 本线程最近说出的出处。 */
static TRACE_PER_THREAD char announced[TRACE_MAX_CALLER + 1];

/** 它是否还没有请求认领。 */
static TRACE_PER_THREAD bool is_unclaimed;

/** 没有人说出处的请求记成什么。 */
static const char* unannounced;

/**
 * 从此每个请求都留下记号。即使脚本没能载入，报告也知道该有出处而没有。
 * @context 进程里唯一的线程，在 main 之前。
 */
void trace_expect_callers(void) {
  unannounced = "?";
}

/**
 * 本线程的下一个请求出自 caller；空串是不知道。它不能长过 TRACE_MAX_CALLER。
 * 返回上一个出处是不是没人认领。
 * @context 运行 JavaScript 的线程，不持锁。
 */
bool uvpool_announce_caller(const char* caller) {
  bool was_unclaimed = is_unclaimed;
  memcpy(announced, caller, strlen(caller) + 1);
  is_unclaimed = caller[0] != '\0';
  return was_unclaimed;
}

/**
 * 刚提交的请求的出处，或者 NULL。一个出处只用一次。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
const char* trace_take_caller(void) {
  const char* caller = is_unclaimed ? announced : unannounced;
  is_unclaimed = false;
  return caller;
}
