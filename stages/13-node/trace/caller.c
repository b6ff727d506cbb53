/**
 * @file
 * @brief 替每个线程保管下一个请求的出处。
 */
#include <trace/caller.h>
#include <trace/tracer.h>

/** 已经说出、还没有请求认领的出处。文字归 js/addon.c 所有。 */
static TRACE_PER_THREAD const char* announced;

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
 * 本线程的下一个请求出自 caller；NULL 是不知道。返回上一个出处是不是没人认领。
 * @context 运行 JavaScript 的线程，不持锁。
 */
bool uvpool_announce_caller(const char* caller) {
  bool was_unclaimed = announced != NULL;
  announced = caller;
  return was_unclaimed;
}

/**
 * 刚提交的请求的出处，或者 NULL。一个出处只用一次。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
const char* trace_take_caller(void) {
  const char* caller = announced;
  announced = NULL;
  return caller != NULL ? caller : unannounced;
}
