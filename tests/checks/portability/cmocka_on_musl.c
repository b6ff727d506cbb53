/* Debian 的 cmocka 是对着 glibc 编译的。补上这几个 glibc 独有的函数，musl 就能载入它。 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

/* flag 和 room 是给 glibc 做越界检查用的。 */
int __vsnprintf_chk(char* text, size_t size, int flag, size_t room,
                    const char* format, va_list args);
int __snprintf_chk(char* text, size_t size, int flag, size_t room,
                   const char* format, ...);
int __fprintf_chk(FILE* file, int flag, const char* format, ...);
int __printf_chk(int flag, const char* format, ...);
void __longjmp_chk(sigjmp_buf where, int value);

/* 函数体：把 format 后面的参数交给 call。 */
#define PASS_ON(call) \
  va_list args; \
  va_start(args, format); \
  int length = call; \
  va_end(args); \
  return length

int __vsnprintf_chk(char* text, size_t size, int flag, size_t room,
                    const char* format, va_list args) {
  (void)flag, (void)room;
  return vsnprintf(text, size, format, args);
}

int __snprintf_chk(char* text, size_t size, int flag, size_t room,
                   const char* format, ...) {
  PASS_ON(__vsnprintf_chk(text, size, flag, room, format, args));
}

int __fprintf_chk(FILE* file, int flag, const char* format, ...) {
  (void)flag;
  PASS_ON(vfprintf(file, format, args));
}

int __printf_chk(int flag, const char* format, ...) {
  (void)flag;
  PASS_ON(vprintf(format, args));
}

void __longjmp_chk(sigjmp_buf where, int value) {
  siglongjmp(where, value);
}
