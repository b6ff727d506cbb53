/* 一个使用者的程序。它既是 C，也是 C++。 */
#include <stdio.h>

#include <uv.h>

static void square(uv_work_t* req) {
  int* number = (int*)req->data;
  *number *= *number;
}

static void print(uv_work_t* req, int status) {
  printf("%d\n", status == 0 ? *(int*)req->data : status);
}

int main(void) {
  uv_loop_t loop;
  uv_work_t req;
  int number = 7;

  loop.data = NULL;
  req.data = &number;
  if (uv_loop_init(&loop) != 0 || uv_queue_work(&loop, &req, square, print))
    return 1;
  uv_run(&loop, UV_RUN_DEFAULT);
  return uv_loop_close(&loop) != 0;
}
