/**
 * @file
 * @brief 解读环境变量 UV_THREADPOOL_SIZE。
 */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <pool.h>

/** 跳过开头的空白，包括 Windows 换行留下的回车符。 */
static const char* skip_blanks(const char* text) {
  while (isspace((unsigned char)*text))
    text++;
  return text;
}

/** 解析十进制的非负整数，两边可以有空白。大到溢出时得到 ULONG_MAX。 */
static bool parse_count(const char* text, unsigned long* count) {
  char* end;
  *count = strtoul(text, &end, 10);
  bool is_negative = *skip_blanks(text) == '-';
  return end != text && !is_negative && *skip_blanks(end) == '\0';
}

/** 警告 text 无效。控制字符转义后再打印，保证警告只占一行。 */
static void warn_invalid(const char* text) {
  fputs("uvpool：UV_THREADPOOL_SIZE=\"", stderr);
  for (const unsigned char* c = (const unsigned char*)text; *c; c++)
    fprintf(stderr, iscntrl(*c) ? "\\x%02x" : "%c", *c);
  fprintf(stderr, "\" 不是半角的十进制非负整数，改用默认值 %d\n",
          DEFAULT_THREADPOOL_SIZE);
}

/** 使用者想要的线程数，保证在 1 和 MAX_THREADPOOL_SIZE 之间。 */
unsigned uv__threadpool_size(void) {
  const char* text = getenv("UV_THREADPOOL_SIZE");
  unsigned long count;

  if (text == NULL || *skip_blanks(text) == '\0')
    return DEFAULT_THREADPOOL_SIZE;
  if (!parse_count(text, &count)) {
    warn_invalid(text);
    return DEFAULT_THREADPOOL_SIZE;
  }
  if (count == 0)
    return 1;
  return count > MAX_THREADPOOL_SIZE ? MAX_THREADPOOL_SIZE : (unsigned)count;
}
