/* 第 1 版的答案包含这个头文件；它的内容如今在 pool.h 里。 */
#include <pool.h>

/* 那时的 worker.c 用这个函数加锁。 */
#define uv__lock_with_backoff uv_mutex_lock
/* 那时的 wq.c 凭这个提示多叫醒两个线程。提示是真是假都不影响对错，借一个同类型的字段。 */
#define tasks_are_long spin_invited
