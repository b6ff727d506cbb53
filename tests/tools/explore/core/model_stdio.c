/**
 * @file
 * @brief 读写流的替身。打印到终端的话不直接输出，而是成为经过里的一步。
 */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <model.h>

/** 这个流是不是终端。 */
static bool is_terminal(const FILE* file) {
  return file == stdout || file == stderr;
}

/** 格式化输出。打印也要计数，不然只打印的死循环会写个没完。 */
int model_vfprintf(FILE* file, const char* format, va_list list) {
  static char text[256];
  ENTER();
  if (!is_terminal(file))
    return vfprintf(files_use(file), format, list);
  model_count_work(20);
  idle_note_progress();
  int length = vsnprintf(text, sizeof(text), format, list);
  trace_access("print", NULL, 0, text);
  return length;
}

VARIADIC(fprintf, (FILE * file, const char* format, ...),
         model_vfprintf(file, format, list))
VARIADIC(printf, (const char* format, ...),
         model_vfprintf(stdout, format, list))

/** 写一段内存。 */
size_t model_fwrite(const void* data, size_t size, size_t count, FILE* file) {
  ENTER();
  model_access(data, size * count, READ);
  if (!is_terminal(file))
    return fwrite(data, size, count, files_use(file));
  model_printf("%.*s", (int)(size * count), (const char*)data);
  return count;
}

/** 写一个字符。 */
int model_fputc(int c, FILE* file) {
  ENTER();
  model_fprintf(file, "%c", c);
  return (unsigned char)c;
}

/** 描述符里，只认得两个输出的。 */
static FILE* terminal_at(int fd) {
  if (fd != 1 && fd != 2)
    fail("unknown", NULL, 0, "dprintf");
  return stdout;
}

/** 读一行，放进被测代码的堆里。 */
ssize_t model_getline(char** line, size_t* size, FILE* file) {
  static char* text;
  static size_t capacity;
  ENTER();
  ssize_t length = getline(&text, &capacity, files_use(file));
  if (length >= 0 && (*line == NULL || *size <= (size_t)length)) {
    char* block =
        memcpy(model_malloc((size_t)length + 1), text, (size_t)length + 1);
    model_free(*line);
    *line = block;
    *size = (size_t)length + 1;
  } else if (length >= 0) {
    memcpy(*line, text, (size_t)length + 1);
  }
  return length;
}

/** 输出不经过缓冲，也就没有什么可设置的。 */
int model_setvbuf(void) {
  return 0;
}

/** 回到文件的开头。 */
void model_rewind(FILE* file) {
  ENTER();
  rewind(files_use(file));
}

MODEL(int, vprintf, (const char* format, va_list list),
      model_vfprintf(stdout, format, list))
MODEL(int, puts, (const char* text), model_printf("%s\n", text))
MODEL(int, fputs, (const char* text, FILE* file),
      model_fprintf(file, "%s", text))
MODEL(int, putchar, (int c), model_fputc(c, stdout))
MODEL(int, perror, (const char* text),
      model_printf("%s: %s\n", text, strerror(errno)))
MODEL(int, fflush, (FILE * file),
      file == NULL || file == stdin || is_terminal(file)
          ? 0
          : fflush(files_use(file)))
VARIADIC(dprintf, (int fd, const char* format, ...),
         model_vfprintf(terminal_at(fd), format, list))

MODEL(int, fgetc, (FILE * file), fgetc(files_use(file)))
MODEL(int, getchar, (void), fgetc(files_use(stdin)))
MODEL(int, ungetc, (int c, FILE* file), ungetc(c, files_use(file)))
MODEL(char*, fgets, (char* to, int size, FILE* file),
      fgets(to, size, files_use(file)))
MODEL(size_t, fread, (void* to, size_t size, size_t count, FILE* file),
      fread(to, size, count, files_use(file)))
MODEL(int, feof, (FILE * file), feof(files_use(file)))
MODEL(int, ferror, (FILE * file), !is_terminal(file) && ferror(files_use(file)))
MODEL(int, fseek, (FILE * file, long offset, int whence),
      fseek(files_use(file), offset, whence))
MODEL(long, ftell, (FILE * file), ftell(files_use(file)))
VARIADIC(fscanf, (FILE * file, const char* format, ...),
         vfscanf(files_use(file), format, list))
VARIADIC(scanf, (const char* format, ...),
         vfscanf(files_use(stdin), format, list))

ALIAS(putc, fputc);
ALIAS(getc, fgetc);
ALIAS(setbuf, setvbuf);
ALIAS(setlinebuf, setvbuf);
/* 头文件会按语言的版本给 scanf 换名字。 */
ALIAS(__isoc99_scanf, scanf);
ALIAS(__isoc23_scanf, scanf);
ALIAS(__isoc99_fscanf, fscanf);
ALIAS(__isoc23_fscanf, fscanf);
