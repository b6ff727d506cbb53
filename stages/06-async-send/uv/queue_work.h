/**
 * @file
 * @brief 把使用者自己的函数交给线程池。
 */
#pragma once

#include <uv/req.h>

/** uv_queue_work 的请求。 */
typedef struct uv_work_s uv_work_t;

/** 在工作线程里执行的回调，可以阻塞。 */
typedef void (*uv_work_cb)(uv_work_t* req);

/** 在循环线程里执行的回调。它可以释放 req，也可以再次提交 req。 */
typedef void (*uv_after_work_cb)(uv_work_t* req, int status);

/** uv_queue_work 的请求，内存由使用者提供。 */
struct uv_work_s {
  UV_REQ_FIELDS

  /* 循环线程在提交时写入，在途期间只读，所以不用加锁。 */
  uv_loop_t* loop;                /**< 提交到了哪个循环 */
  uv_work_cb work_cb;             /**< 要做的事 */
  uv_after_work_cb after_work_cb; /**< 做完之后的回调，可以是 NULL */
};

int uv_queue_work(uv_loop_t* loop, uv_work_t* req, uv_work_cb work_cb,
                  uv_after_work_cb after_work_cb);
