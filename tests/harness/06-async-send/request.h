/* 会记下自己经历了什么的请求。 */
#pragma once

#include <uv.h>

struct request {
  uv_work_t req;
  int runs;      /* work_cb 的调用次数 */
  int callbacks; /* after_work_cb 的调用次数 */
  int status;    /* 最近一次回调得到的 status */
  int order;     /* 在所有 request 里第几个开始执行 */
  uv_thread_t work_thread, callback_thread;
};

void record_work(uv_work_t* req);
void record_callback(uv_work_t* req, int status);

/* 用上面两个回调提交请求，返回 uv_queue_work 的结果。 */
int queue(uv_loop_t* loop, struct request* request);

/* 同上，但作为慢任务提交。 */
int queue_slow(uv_loop_t* loop, struct request* request);

/* 在只有一个线程的线程池里，等到此前提交的普通请求都进了完成队列。 */
void await_earlier_requests(void);

/* 运行循环直到它不再存活，再关闭它。 */
void finish(uv_loop_t* loop);
