/* 在 shell 里运行 uvpool 命令，看它说了什么。被跟踪的是 programs/subject.c。 */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <runner.h>

#ifndef TOOLS /* 由 build.mk 给出。 */
#define TOOLS ""
#endif

#define UVPOOL "\"$TOOLS/bin/uvpool\" "
#define SUBJECT "\"$TOOLS/programs/tests/13-node/programs/subject\" "
#define TRACE UVPOOL "trace -o $D/t -- "
/* 反复生成报告，直到里面有这些字。 */
#define UNTIL_REPORTED(words) \
  "'until " UVPOOL "report $D/t 2>&1 | grep -q \"" words "\"; do :; done'"

static char output[16384];

/* 运行一段 shell 脚本，$D 是一个空目录。标准错误也收进 output，没有人再写它了才算完。 */
static inline void run(const char* script) {
  setenv("SCRIPT", script, 1);
  FILE* shell = popen("export D=$(mktemp -d) TOOLS=\"$(realpath '" TOOLS
                      "')\"; sh -c \"$SCRIPT\" 2>&1 | cat; rm -r $D",
                      "r");
  output[fread(output, 1, sizeof(output) - 1, shell)] = '\0';
  pclose(shell);
  fputs(output, stderr);
}

#define assert_says(words) assert_non_null(strstr(output, words))
#define assert_never_says(words) assert_null(strstr(output, words))
