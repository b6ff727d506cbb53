/* libuv 没有“任务”这一层。测试要提交任务时，由 on_libuv.c 把它装进一个请求。 */
#pragma once

struct uv__task {
  void (*run)(struct uv__task* task);
};
