/**
 * @file
 * @brief 被模拟的线程和时间。
 */
#include <state.h>

struct thread threads[MAX_THREADS];
int thread_count;
struct thread* self;
uint64_t now;
long accesses;
long effort;
struct rules rules;
