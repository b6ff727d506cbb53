/* 文件操作的对照共用的零件。 */
#pragma once

#include <kit.h>

static uv_fs_t req;
static uv_fs_cb callback; /* NULL 表示同步执行 */
static int callbacks;

static inline void count(uv_fs_t* request) {
  (void)request;
  callbacks++;
}

/* 等刚发起的请求结束，返回它的结果。 */
static inline long outcome(int returned) {
  if (callback != NULL) {
    must(returned);
    run_loop();
  } else if (returned != req.result) {
    say("返回值和 result 不一致");
  }
  uv_fs_req_cleanup(&req);
  return req.result;
}
