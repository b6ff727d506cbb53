/* 对照程序的入口。
 *
 *   cases        列出所有对照，每条一行，字段用制表符分开
 *   cases 名字   运行一条，没有看门狗，方便用 gdb */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <case.h>

static struct comparison* all;
static struct comparison** all_end = &all;

void register_comparison(struct comparison* comparison) {
  *all_end = comparison;
  all_end = &comparison->next;
}

void say(const char* format, ...) {
  va_list args;
  va_start(args, format);
  vprintf(format, args);
  va_end(args);
  putchar('\n');
}

static int list(void) {
  for (const struct comparison* c = all; c != NULL; c = c->next)
    say("%s\t%s\t%s\t%s\t%s\t%s", c->topic, c->name, c->title, c->ours,
        c->theirs, c->until);
  return 0;
}

static int run(const char* name) {
  for (const struct comparison* c = all; c != NULL; c = c->next)
    if (strcmp(c->name, name) == 0) {
      c->run();
      return 0;
    }
  fprintf(stderr, "没有名叫“%s”的对照；不带参数运行会列出全部。\n", name);
  return 2;
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IONBF, 0);
  return argc == 1 ? list() : run(argv[1]);
}
