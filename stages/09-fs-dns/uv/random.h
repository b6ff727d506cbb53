/**
 * @file
 * @brief 取随机数的公开接口。
 */
#pragma once

#include <uv/req.h>

/** 取随机数的请求。 */
typedef struct uv_random_s uv_random_t;

/** 取完随机数时的回调。status 是 0，buf 就已经填满。 */
typedef void (*uv_random_cb)(uv_random_t* req, int status, void* buf,
                             size_t buflen);

/** 取随机数的请求，内存由使用者提供。和 uv_fs_t 一样，字段只由当时的主人访问，不用锁。 */
struct uv_random_s {
  UV_REQ_FIELDS
  uv_loop_t* loop; /**< 提交到了哪个循环 */

  /* 以下是私有的。 */
  uv_random_cb cb; /**< 回调 */
  void* buf;       /**< 填到哪里 */
  size_t buflen;   /**< 填多少字节 */
  int status;      /**< 0 或错误码 */
};

int uv_random(uv_loop_t* loop, uv_random_t* req, void* buf, size_t buflen,
              unsigned flags, uv_random_cb cb);
