/**
 * @file
 * @brief 内存分配、整块读写和字符串函数的替身。C 库没有插桩，它的读写要替它报告。
 */
#include <stdarg.h>
#include <string.h>

#include <model.h>

/** 字符串的长度不设限。 */
#define NO_LIMIT PTRDIFF_MAX

/** 分配一块清零的内存。 */
static void* allocate(size_t size, size_t alignment) {
  void* block = memory_allocate(size, alignment > 16 ? alignment : 16);
  if (block == NULL)
    fail("unsupported", NULL, 0, "这么多内存");
  remember((uintptr_t)block);
  idle_note_progress();
  trace("allocate", block, (long)size);
  return block;
}

/** 把一段内存当作已经释放。 */
void model_release(const void* address, size_t size) {
  model_drain();
  scheduler_await(STEP("free", address));
  idle_note_change();
  trace("free", address, (long)size);
  race_check(address, size, FREE);
  shadow_order_within(address, size);
}

/** 要释放的这一块有多大。 */
static size_t size_to_free(const void* block) {
  long size = memory_block_size(block);
  if (size < 0)
    fail("crash", NULL, 0,
         "释放了一个不是 malloc 给的指针，也可能是先前写越界了");
  return (size_t)size;
}

/** 释放内存。 */
void model_free(void* block) {
  ENTER();
  if (block != NULL)
    model_release(block, size_to_free(block));
}

/** 分配对齐的内存。 */
int model_posix_memalign(void** block, size_t alignment, size_t size) {
  ENTER();
  model_access(block, sizeof(*block), WRITE);
  *block = allocate(size, alignment);
  return 0;
}

MODEL(void*, malloc, (size_t size), allocate(size, 0))
MODEL(void*, calloc, (size_t count, size_t size), allocate(count* size, 0))
MODEL(void*, aligned_alloc, (size_t alignment, size_t size),
      allocate(size, alignment))

/** 就要读这段内存了。 */
static const void* reading(const void* from, size_t size) {
  model_access(from, size, READ);
  return from;
}

/** 就要写这段内存了。 */
static void* writing(void* to, size_t size) {
  model_access(to, size, WRITE);
  return to;
}

/** 就要读这个字符串了，最多读 limit 个字节。 */
static const char* scanning(const char* text, size_t limit) {
  size_t length = strnlen(text, limit);
  return reading(text, length < limit ? length + 1 : limit);
}

/** 复制一段内存。 */
void* model_memcpy(void* to, const void* from, size_t size) {
  ENTER();
  reading(from, size);
  return memmove(writing(to, size), from, size);
}

/** 换一块内存。总是搬家，所以还留着旧地址的错误不会漏掉。 */
void* model_realloc(void* old, size_t size) {
  ENTER();
  void* block = allocate(size, 0);
  if (old == NULL)
    return block;
  size_t old_size = size_to_free(old);
  model_memcpy(block, old, old_size < size ? old_size : size);
  model_free(old);
  return block;
}

/** 把最多 limit 个字节复制到 to，再补上结尾。 */
static char* copy_string(char* to, const char* from, size_t limit) {
  size_t length = strnlen(scanning(from, limit), limit);
  memmove(writing(to, length + 1), from, length);
  to[length] = '\0';
  return to;
}

/** 接在字符串的后面。 */
char* model_strncat(char* to, const char* from, size_t limit) {
  ENTER();
  copy_string(to + strlen(scanning(to, NO_LIMIT)), from, limit);
  return to;
}

/** 比较两个字符串。 */
int model_strncmp(const char* one, const char* other, size_t limit) {
  ENTER();
  scanning(one, limit);
  return strncmp(one, scanning(other, limit), limit);
}

/** 切出字符串的下一段。 */
char* model_strtok_r(char* text, const char* delimiters, char** rest) {
  ENTER();
  model_access(rest, sizeof(*rest), WRITE);
  return strtok_r(text, delimiters, rest);
}

/** 同上，但所有线程共用一个 rest，所以谁先谁后很要紧。 */
char* model_strtok(char* text, const char* delimiters) {
  static char* rest;
  ENTER();
  model_step(STEP("strtok", &rest));
  return strtok_r(text, delimiters, &rest);
}

/** 格式化到内存里。 */
int model_vsnprintf(char* to, size_t size, const char* format, va_list list) {
  ENTER();
  va_list copy;
  va_copy(copy, list);
  size_t needed = (size_t)vsnprintf(NULL, 0, format, copy) + 1;
  va_end(copy);
  size = needed < size ? needed : size;
  return vsnprintf(writing(to, size), size, format, list);
}

MODEL(void*, memset, (void* to, int byte, size_t size),
      memset(writing(to, size), byte, size))
MODEL(void*, bzero, (void* to, size_t size), model_memset(to, 0, size))
MODEL(int, memcmp, (const void* one, const void* other, size_t size),
      memcmp(reading(one, size), reading(other, size), size))
MODEL(size_t, strlen, (const char* text), strlen(scanning(text, NO_LIMIT)))
MODEL(int, strcmp, (const char* one, const char* other),
      model_strncmp(one, other, NO_LIMIT))
MODEL(char*, strcpy, (char* to, const char* from),
      copy_string(to, from, NO_LIMIT))
MODEL(char*, strncpy, (char* to, const char* from, size_t size),
      strncpy(writing(to, size), scanning(from, size), size))
MODEL(char*, strcat, (char* to, const char* from),
      model_strncat(to, from, NO_LIMIT))
MODEL(char*, strndup, (const char* text, size_t limit),
      copy_string(allocate(strnlen(text, limit) + 1, 0), text, limit))
MODEL(char*, strdup, (const char* text), model_strndup(text, NO_LIMIT))
MODEL(int, vsprintf, (char* to, const char* format, va_list list),
      model_vsnprintf(to, NO_LIMIT, format, list))
VARIADIC(sprintf, (char* to, const char* format, ...),
         model_vsprintf(to, format, list))
VARIADIC(snprintf, (char* to, size_t size, const char* format, ...),
         model_vsnprintf(to, size, format, list))

ALIAS(memmove, memcpy);
/* 给结构体赋值时，较新的 clang 调用的是这三个。 */
ALIAS(__tsan_memset, memset);
ALIAS(__tsan_memcpy, memcpy);
ALIAS(__tsan_memmove, memcpy);
