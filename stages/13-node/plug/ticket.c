/**
 * @file
 * @brief 朝向本书线程池的一半。只用到 uv__post 和 uv__threadpool_cleanup。
 *
 * 取消不必把节点摘下来：工作线程和取消者抢同一个指针，请求归抢到的一方。
 * 号牌由最后用到它的一方释放：请求执行了，是循环线程；取消了，是工作线程。
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include <plug/ticket.h>
#include <pool.h>
#include <post.h>

/** 一个号牌。 */
struct plug_ticket {
  struct uv__task task;   /**< 在本书的线程池里排队 */
  void (*run)(void* req); /**< 怎样执行请求 */
  _Atomic(void*) req;     /**< 它代表的请求；被抢走之后是 NULL */
};

/**
 * 抢走号牌代表的请求。别人已经抢走了，就返回 NULL。
 * @context 工作线程或循环线程，不持锁。
 */
void* plug_claim(struct plug_ticket* ticket) {
  return atomic_exchange(&ticket->req, NULL);
}

/**
 * 轮到这个号牌了。
 * @context 工作线程，不持锁。
 */
static void call_ticket(struct uv__task* task) {
  struct plug_ticket* ticket = container_of(task, struct plug_ticket, task);
  void* req = plug_claim(ticket);
  if (req != NULL)
    ticket->run(req);
  else
    free(ticket);
}

/**
 * 给 req 领一个号牌去排队，轮到了就调用 run。返回 0 或者错误码。
 * @context 循环线程，不持锁。
 */
int plug_post(void* req, void (*run)(void* req), struct plug_ticket** ticket) {
  *ticket = malloc(sizeof(**ticket));
  if (*ticket == NULL)
    return -ENOMEM;
  (*ticket)->task.run = call_ticket;
  (*ticket)->run = run;
  atomic_init(&(*ticket)->req, req);

  int err = uv__post(&(*ticket)->task, UV__WORK_CPU);
  if (err != 0) {
    free(*ticket);
    *ticket = NULL;
  }
  return err;
}

/**
 * 等排着队的请求都做完。libuv 在进程退出时也是这样等的。
 * @context 工作线程以外的线程，不持锁。
 */
__attribute__((destructor)) void plug_drain(void) {
  uv__threadpool_cleanup();
}
