/**
 * @file
 * @brief 两个预载入的库共用的部分：进得了各种程序，也跟得进它们的子进程。
 *
 * 对着 glibc 编译的库也会被 musl 的程序载入，缺一个符号，那个程序就启动不了。
 * 所以只调用两者都有的函数；另见 libc.c。
 */
#pragma once

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/** libc 里名叫 name 的函数，第一次用到时查找。 */
#define IN_LIBC(name) \
  __extension__({ \
    static _Atomic(void*) found; \
    if (found == NULL) \
      found = dlsym(RTLD_NEXT, #name); \
    (__typeof__(&(name)))found; \
  })

/* environment.c */
bool preload_is_readable(void);
size_t preload_room_for(char* const envp[]);
char** preload_environment(char* const envp[], char** room);

/* exec.c */

/** 进程 pid 要运行 file 了；searches 是要不要在 PATH 里找它。可以是 NULL。 */
extern void (*preload_on_exec)(pid_t pid, const char* file, bool searches);
