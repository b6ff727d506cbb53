/**
 * @file
 * @brief 打印的替身。被测代码打印的话不直接输出，而是成为故事里的一步。
 */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <model.h>

/** 把一句话记进故事。打印也要计数，不然只打印的死循环会写个没完。 */
static int say_list(const char* format, va_list arguments) {
  char text[256];
  int length = vsnprintf(text, sizeof(text), format, arguments);
  trace_thread(self, "print", NULL, 0, text);
  model_count_work(10);
  return length;
}

/** 同上，参数和 printf 一样。 */
static int say(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = say_list(format, arguments);
  va_end(arguments);
  return length;
}

/** 定义一个打印函数的替身。写到哪个文件都一样，所以有的参数用不着。 */
#define PRINTER(type, name, parameters, result) \
  type model_##name parameters { \
    ENTER(); \
    return result; \
  }

/** 定义一个参数个数不定的打印函数的替身。 */
#define FORMATTER(name, parameters) \
  int model_##name parameters { \
    va_list arguments; \
    ENTER(); \
    va_start(arguments, format); \
    int length = say_list(format, arguments); \
    va_end(arguments); \
    return length; \
  }

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

FORMATTER(printf, (const char* format, ...))
FORMATTER(fprintf, (FILE * file, const char* format, ...))
FORMATTER(dprintf, (int fd, const char* format, ...))
PRINTER(int, vprintf, (const char* text, va_list list), say_list(text, list))
PRINTER(int, vfprintf, (FILE * file, const char* text, va_list list),
        say_list(text, list))
PRINTER(int, puts, (const char* text), say("%s", text))
PRINTER(int, fputs, (const char* text, FILE* file), say("%s", text))
PRINTER(int, putchar, (int c), (say("%c", c), c))
PRINTER(int, fputc, (int c, FILE* file), (say("%c", c), c))
PRINTER(int, putc, (int c, FILE* file), (say("%c", c), c))
PRINTER(int, perror, (const char* text), say("%s: %s", text, strerror(errno)))
PRINTER(size_t, fwrite, (const char* text, size_t size, size_t n, FILE* file),
        (say("%.*s", (int)(size* n), text), n))
PRINTER(int, fflush, (FILE * file), 0)
PRINTER(int, setbuf, (FILE * file, char* buffer), 0)
PRINTER(int, setvbuf, (FILE * file, char* buffer, int mode, size_t size), 0)
/* NOLINTEND(misc-unused-parameters) */
