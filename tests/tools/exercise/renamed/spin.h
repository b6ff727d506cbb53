/* 第 1 版的答案包含这个头文件；它的内容如今在 pool.h 里。 */
#include <pool.h>

/* 那时的 worker.c 用这个函数加锁。 */
#define uv__lock_with_backoff uv_mutex_lock
