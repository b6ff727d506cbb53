/**
 * @file
 * @brief 内存分配、整块读写、打印和 abort 的替身。
 */
#include <stdarg.h>
#include <stdio.h>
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
  if (block != NULL)
    shadow_free(block, (size_t)shadow_of(block - 1)->value);
}

/** 填充一段内存。 */
void* model_memset(void* to, int byte, size_t size) {
  ENTER();
  shadow_access(to, size, WRITE);
  return memset(to, byte, size);
}

/** 复制一段内存。 */
void* model_memcpy(void* to, const void* from, size_t size) {
  ENTER();
  shadow_access(from, size, READ);
  shadow_access(to, size, WRITE);
  return memmove(to, from, size);
}

/** 被测代码打印的话不直接输出，而是成为故事里的一步。 */
static int say(const char* format, va_list arguments) {
  char text[256];
  /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized)：clang-tidy 14 的误报。 */
  int length = vsnprintf(text, sizeof(text), format, arguments);
  trace_thread(self, "print", NULL, 0, text);
  return length;
}

/** 打印到文件。 */
int model_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  ENTER();
  (void)file;
  va_start(arguments, format);
  int length = say(format, arguments);
  va_end(arguments);
  return length;
}

/** 打印到标准输出。 */
int model_printf(const char* format, ...) {
  va_list arguments;
  ENTER();
  va_start(arguments, format);
  int length = say(format, arguments);
  va_end(arguments);
  return length;
}

/** 打印一行。 */
int model_puts(const char* text) {
  ENTER();
  trace_thread(self, "print", NULL, 0, text);
  return 0;
}

/** 终止进程。 */
void model_abort(void) {
  ENTER();
  fail("crash", NULL, 0, "调用了 abort");
}

/** assert 不成立。 */
void model___assert_fail(const char* expression) {
  ENTER();
  fail("assert", NULL, 0, expression);
}

/** 没有替身的函数都落到这里。caller 是调用它的位置。 */
void model_missing(const char* name, const void* caller) {
  self->frames[self->depth] = caller;
  fail("unsupported", NULL, 0, name);
}
