#include <post.h>
#include <submit.h>

int submit(struct uv__task* task) {
  return uv__post(task, UV__WORK_CPU);
}
