/**
 * @file
 * @brief 让 musl 的程序和带着 ASan 的程序也能载入我们。
 */
#include <pthread.h>

#include <preload/preload.h>

/** fork 前后调用的函数。 */
typedef void (*preload_fork_cb)(void);

/** @cond */
const char* __asan_default_options(void);
unsigned long __isoc23_strtoul(const char* text, char** end, int base);
long __sysconf(int name);

/* 不经过头文件的改名，直接调用 libc 里的这两个函数。 */
unsigned long preload_strtoul(const char*, char**, int) __asm__("strtoul");
long preload_sysconf(int) __asm__("sysconf");
/** @endcond */

/** gcc 的 ASan 发现有别的库排在它前面就退出。它怕的是 malloc 被顶替，而我们不碰 malloc。 */
const char* __asan_default_options(void) {
  return "verify_asan_link_order=0";
}

/** glibc 把它实现成对 __register_atfork 的调用，musl 没有那个函数。 */
int pthread_atfork(preload_fork_cb prepare, preload_fork_cb parent,
                   preload_fork_cb child) {
  int (*in_glibc)(preload_fork_cb, preload_fork_cb, preload_fork_cb, void*);
  *(void**)&in_glibc = dlsym(RTLD_NEXT, "__register_atfork");
  if (in_glibc != NULL)
    return in_glibc(prepare, parent, child, NULL);
  dlerror(); /* 别把这次失败留给程序。 */
  return IN_LIBC(pthread_atfork)(prepare, parent, child);
}

/** glibc 从 2.38 起把 strtoul 换成这个名字，musl 也没有它。 */
unsigned long __isoc23_strtoul(const char* text, char** end, int base) {
  return preload_strtoul(text, end, base);
}

/** glibc 的 PTHREAD_STACK_MIN 会调用它。 */
long __sysconf(int name) {
  return preload_sysconf(name);
}
