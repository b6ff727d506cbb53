/* 各种负载共用的部分：登记、掐表，以及给请求记账。 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <uv.h>

/* 成批的负载保持多少个请求在途。 */
enum { WINDOW = 64 };

struct workload {
  const char* name;
  long (*run)(void);
  struct workload* next;
};

extern struct workload* workloads;

/* 定义一种负载，后面跟函数体：自己掐表，返回做了多少个任务。 */
#define WORKLOAD(id) \
  static long run_##id(void); \
  __attribute__((constructor)) static void register_##id(void) { \
    static struct workload self = {#id, run_##id, NULL}; \
    self.next = workloads; \
    workloads = &self; \
  } \
  static long run_##id(void)

/* 以延迟为成绩的负载把纳秒数写在这里。 */
extern uint64_t latency;

void require(bool holds, const char* complaint);
long scaled(long full);
long pool_size(void);
uint64_t deadline_after(long milliseconds);
void start_clocks(void);
void stop_clocks(void);

/* 一个反复使用的请求，记着自己的账。 */
struct job {
  uv_work_t req;
  unsigned submits, runs, callbacks, cancels;
};

/* 一个循环和它的请求。 */
struct client {
  uv_loop_t loop;
  uv_work_cb work;
  struct job* jobs;
  long count;        /* jobs 的长度 */
  long delivered;    /* 至今的回调数 */
  uint64_t deadline; /* 过了这个时刻就不再提交 */
  bool is_late;
};

void do_nothing(uv_work_t* req);
struct client* open_client(long count, uv_work_cb work);
long close_client(struct client* client);
void submit(struct client* client, struct job* job, uv_after_work_cb after);
void submit_all(struct client* client, uv_after_work_cb after);
void settle(uv_work_t* req, int status);
/* arg 是一个 client。提交它的全部请求，回来一个再交一个，直到时间用完。 */
void keep_in_flight(void* arg);
