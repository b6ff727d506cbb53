/* 各条对照共用的零件。 */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <uv.h>

#include <../settle.h>
#include <case.h>

/* 默认循环。 */
#define LOOP uv_default_loop()

/* 一直运行默认循环。 */
void run_loop(void);

/* 设置 UV_THREADPOOL_SIZE。 */
void set_pool_size(const char* size);

/* 把返回值写成 "0" 或 "EBUSY" 这样的文字。 */
const char* code(long result);

/* 准备工作不该失败；失败了就说出来，结束这条对照。 */
void must(long result);

/* 本进程里除了主线程还有几个线程。 */
int count_threads(void);

/* 在子进程里执行 body，等它结束；它没有正常结束，就说出来。 */
void in_child(void (*body)(void));

/* 闸门：线程走到 gate_pass 就停下，直到有人 gate_open。 */
struct gate {
  uv_sem_t arrived, opened;
};

void gate_init(struct gate* gate);
void gate_pass(struct gate* gate);
void gate_await(struct gate* gate, int count); /* 等 count 个线程走到 */
void gate_open(struct gate* gate, int count);  /* 放 count 个线程过去 */

/* 可以交给 uv_queue_work 的回调。 */
void do_nothing(uv_work_t* req);
void say_status(uv_work_t* req, int status);

/* 占住 count 个工作线程，都占住了才返回。排在前面的请求，这时一定已经被取走。 */
void hold_workers(int count);
/* 放开被占住的线程。 */
void release_workers(void);

/* 假的域名解析。resolver.c 定义了 getaddrinfo 和 getnameinfo，两个库就都不会真的去查。
 *
 * 名字是 "slow" 的查询停在 slow_lookups 上，"missing" 查不到，其余的立即得到 127.0.0.1，
 * ai_canonname 是收到的名字。反查总是立即得到 "mock" 和 "echo"。 */
extern struct gate slow_lookups;
extern _Atomic int lookups_started; /* 已经开始的查询数 */
