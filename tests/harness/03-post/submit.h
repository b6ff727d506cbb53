/* 提交一个普通任务。uv__post 的参数在不同阶段不一样，测试通过这里调用它。 */
#pragma once

#include <uv/task.h>

int submit(struct uv__task* task);
