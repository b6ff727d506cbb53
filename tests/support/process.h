/* 从外面观察测试进程：线程、描述符、标准错误、子进程。 */
#pragma once

#include <pthread.h>

/* 设置 UV_THREADPOOL_SIZE。 */
void set_pool_size(int size);

/* 名叫 libuv-worker 的线程数。 */
int count_workers(void);

/* 打开着的描述符数。 */
int count_descriptors(void);

/* 执行 action，返回其间写到标准错误的文字。结果在下一次调用之前有效。 */
const char* stderr_of(void (*action)(void));

/* 在子进程里执行 body，返回 wait 给出的状态；正常做完是 0。 */
int in_child(void (*body)(void));

/* 调用了 exit(code) 的子进程，wait 给出的状态。 */
static inline int exited_with(int code) {
  return code << 8;
}

/* 断言 body 会终止进程，而且留下的话里有 words。 */
void assert_aborts(void (*body)(void), const char* words);

/* 给 thread 发一个信号。处理函数什么也不做，只为打断它正在等的系统调用。 */
void interrupt(pthread_t thread);
