/* 用线程池的程序：在工作线程里累加是错的，在回调里累加才对。 */
#include <assert.h>
#include <uv.h>

static int total;

static void add(uv_work_t* req) {
  total += *(int*)req->data;
}

static void do_nothing(uv_work_t* req) {
  (void)req;
}

static void add_afterwards(uv_work_t* req, int status) {
  (void)status;
  add(req);
}

int main(int argc, char** argv) {
  int numbers[] = {1, 2};
  uv_work_t requests[2];
  (void)argv;
  for (int i = 0; i < 2; i++) {
    requests[i].data = &numbers[i];
    if (argc > 1)
      uv_queue_work(uv_default_loop(), &requests[i], add, NULL);
    else
      uv_queue_work(uv_default_loop(), &requests[i], do_nothing,
                    add_afterwards);
  }
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  assert(total == 3);
}
