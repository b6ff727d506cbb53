/**
 * @file
 * @brief 内存分配、整块读写和 abort 的替身。
 */
#include <string.h>

#include <model.h>

/** 分配内存。 */
void* model_malloc(size_t size) {
  ENTER();
  return shadow_allocate(size);
}

/** 分配清零的内存。 */
void* model_calloc(size_t count, size_t size) {
  ENTER();
  return shadow_allocate(count * size);
}

/** 分配对齐的内存。每一块本来就按 64 字节对齐。 */
void* model_aligned_alloc(size_t alignment, size_t size) {
  ENTER();
  (void)alignment;
  return shadow_allocate(size);
}

/** 释放内存。 */
void model_free(char* block) {
  ENTER();
  model_drain();
  if (block != NULL)
    shadow_free(block, (size_t)shadow_of(block - 1)->value);
}

/** 填充一段内存。 */
void* model_memset(void* to, int byte, size_t size) {
  ENTER();
  model_access(to, size, WRITE);
  return memset(to, byte, size);
}

/** 复制一段内存。 */
void* model_memcpy(void* to, const void* from, size_t size) {
  ENTER();
  model_access(from, size, READ);
  model_access(to, size, WRITE);
  return memmove(to, from, size);
}

ALIAS(memmove, memcpy);
/* 给结构体赋值时，较新的 clang 调用的是这三个。 */
ALIAS(__tsan_memset, memset);
ALIAS(__tsan_memcpy, memcpy);
ALIAS(__tsan_memmove, memcpy);

/** 终止进程。 */
void model_abort(void) {
  ENTER();
  fail("crash", NULL, 0, "调用了 abort");
}

/** 被测代码是一个库，不该结束进程。 */
void model_exit(void) {
  ENTER();
  fail("crash", NULL, 0, "调用了 exit");
}

/** assert 不成立。 */
void model___assert_fail(const char* expression) {
  ENTER();
  fail("assert", NULL, 0, expression);
}

/** 没有替身的函数都落到这里。caller 是调用它的位置。 */
void model_missing(const char* name, const void* caller) {
  self->frames[self->depth] = caller;
  fail("unknown", NULL, 0, name);
}
