/* 让各阶段的测试在真正的 libuv 上运行，所缺的几样东西。 */
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <runner.h>
#include <submit.h>
#include <uv.h>

static void run_task(uv_work_t* req) {
  struct uv__task* task = req->data;
  task->run(task);
}

/* 没有人运行默认循环，所以请求永远不交付，也就不释放。 */
int submit(struct uv__task* task) {
  uv_work_t* req = malloc(sizeof(*req));
  assert_non_null(req);
  req->data = task;
  return uv_queue_work(uv_default_loop(), req, run_task, NULL);
}

/* libuv 1.45 起只调用这个函数，假时钟却装在 epoll_wait 上。测试不用 mask。 */
int epoll_pwait(int epfd, struct epoll_event* events, int maxevents,
                int timeout, const sigset_t* ss) {
  assert_null(ss);
  return epoll_wait(epfd, events, maxevents, timeout);
}

static void leave_now(int status, void* unused) {
  (void)unused;
  fflush(NULL);
  _exit(status);
}

/* libuv 在退出时等所有的工作线程，而有的测试结束时还占着它们。 */
__attribute__((constructor)) static void skip_destructors(void) {
  on_exit(leave_now, NULL);
}

/* libuv 的第一个循环会另开一根全进程共用的管道。先让它开好，测试才数得清描述符。 */
__attribute__((constructor)) static void open_shared_pipe(void) {
  uv_loop_t first;
  if (uv_loop_init(&first) != 0 || uv_loop_close(&first) != 0)
    abort();
}
