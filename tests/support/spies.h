/* 库对系统的调用先经过这里：测试可以数它、让它失败，或者在它之前插一脚。 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct spy {
  atomic_int calls;     /* 至今被调用的次数 */
  atomic_int fail_from; /* calls 达到这个数以后开始失败 */
  atomic_int error;     /* 失败时的 errno；0 表示不失败 */
  void (*_Atomic before)(void); /* 每次调用之前，在调用者的线程里执行 */
};

/* tests/build.mk 根据下面这些行决定包装哪些函数。 */
extern struct spy spy_malloc;
extern struct spy spy_calloc;
extern struct spy spy_pthread_create;
extern struct spy spy_pthread_atfork;
extern struct spy spy_pthread_cond_signal;
extern struct spy spy_pthread_mutex_lock;
extern struct spy spy_sem_post;
extern struct spy spy_eventfd;
extern struct spy spy_pipe2;
extern struct spy spy_epoll_create1;
extern struct spy spy_epoll_ctl;
extern struct spy spy_epoll_wait;
extern struct spy spy_ppoll;
extern struct spy spy_clock_gettime;
extern struct spy spy_write;
extern struct spy spy_sched_yield;
extern struct spy spy_fsync;
extern struct spy spy_getaddrinfo;
extern struct spy spy_getnameinfo;
extern struct spy spy_getrandom;

/* 再成功 successes 次，以后都以 error 失败。error 是 0 则恢复正常。 */
void fail_after(struct spy* spy, int successes, int error);

/* 至今分配内存的次数。 */
int allocations(void);

/* 把当前线程的时钟换成假的，读数是 now 毫秒。它只在两种时候往前走：调用
 * advance_clock；epoll_wait 该睡的时候不睡，直接把钟拨到超时。
 * 此外每读一次走一纳秒，看着表自旋的代码才停得下来。 */
void use_fake_clock(uint64_t now);
void advance_clock(uint64_t milliseconds);
