/**
 * @file
 * @brief 顶替 system 和 popen。它们在 libc 里面启动 sh，不经过 exec.c。
 *
 * 它们用的总是 environ，而别的线程可能正在读它，所以缺的变量交给 sh 去补。
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <preload/preload.h>

/** 把 text 写成 sh 的一个词。 */
static void quote(FILE* out, const char* text) {
  fputc('\'', out);
  for (; *text != '\0'; text++) {
    if (*text == '\'')
      fputs("'\\''", out);
    else
      fputc(*text, out);
  }
  fputc('\'', out);
}

/** 写出补上变量的语句，返回有没有要补的。 */
static bool export_missing(FILE* out) {
  char* room[preload_room_for(environ)];
  char** theirs = environ;
  for (char** ours = preload_environment(environ, room); *ours; ours++) {
    bool has_theirs = theirs != NULL && *theirs != NULL;
    if (has_theirs && *theirs++ == *ours)
      continue;
    fputs("export ", out);
    quote(out, *ours);
    fputs("; ", out);
  }
  return ftell(out) > 0;
}

/** 补上变量，再换一个载入了我们的 sh 来运行 command。返回的命令要 free；不必补就是 NULL。 */
static char* wrap(const char* command) {
  char* wrapped = NULL;
  size_t size;
  FILE* out = command == NULL ? NULL : open_memstream(&wrapped, &size);
  if (out == NULL)
    return NULL;
  bool is_needed = export_missing(out);
  fputs("exec /bin/sh -c ", out);
  quote(out, command);
  fputs(" sh", out);
  if (fclose(out) == 0 && is_needed)
    return wrapped;
  free(wrapped);
  return NULL;
}

/** 顶替 system。 */
int system(const char* command) {
  char* wrapped = wrap(command);
  int status = IN_LIBC(system)(wrapped != NULL ? wrapped : command);
  free(wrapped);
  return status;
}

/** 顶替 popen。 */
FILE* popen(const char* command, const char* modes) {
  char* wrapped = wrap(command);
  FILE* stream = IN_LIBC(popen)(wrapped != NULL ? wrapped : command, modes);
  free(wrapped);
  return stream;
}
