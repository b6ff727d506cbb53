/**
 * @file
 * @brief 演示：对已完成、执行中、排队中的三个请求分别调用 uv_cancel。
 *
 * 只用到公开接口。
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <uv.h>

/** 一个有名字的请求。 */
struct job {
  uv_work_t req; /**< 请求；放在开头，两种指针就能互相转换 */
  const char* name; /**< 打印用的名字 */
  bool blocks;      /**< 是否要占住工作线程 */
  bool ran;         /**< 是否执行过 */
};

static uv_sem_t entered; /**< 工作线程被占住了 */
static uv_sem_t gate;    /**< 放工作线程走 */

/** 把返回值变成文字。 */
static const char* describe(int err) {
  return err == 0 ? "0" : uv_err_name(err);
}

/**
 * 执行请求。
 * @context 工作线程，不持锁。
 */
static void work(uv_work_t* req) {
  struct job* job = (struct job*)req;
  job->ran = true;
  if (job->blocks) {
    uv_sem_post(&entered);
    uv_sem_wait(&gate);
  }
}

/**
 * 报告请求的结局。
 * @context 循环线程，不持锁。
 */
static void after_work(uv_work_t* req, int status) {
  struct job* job = (struct job*)req;
  printf("  %s：%s，status = %s\n", job->name, job->ran ? "执行过" : "没执行",
         describe(status));
}

/** 提交请求，失败就退出。 */
static void submit(struct job* job) {
  int err = uv_queue_work(uv_default_loop(), &job->req, work, after_work);
  if (err != 0) {
    fprintf(stderr, "提交 %s 失败：%s\n", job->name, uv_strerror(err));
    exit(1);
  }
}

/** 试着取消请求，打印返回值。 */
static void try_cancel(struct job* job, const char* state) {
  int err = uv_cancel((uv_req_t*)&job->req);
  printf("  %s（%s）：uv_cancel = %s\n", job->name, state, describe(err));
}

/** 演示的入口。 */
int main(void) {
  struct job a = {.name = "A"}, b = {.name = "B", .blocks = true},
             c = {.name = "C"};

  setenv("UV_THREADPOOL_SIZE", "1", 1); /* 只有一个线程，先后次序就是确定的。 */
  uv_sem_init(&entered, 0);
  uv_sem_init(&gate, 0);

  puts("一个工作线程，依次提交 A、B、C。趁 B 正在执行，逐个取消：");
  submit(&a);
  submit(&b);
  submit(&c);
  uv_sem_wait(&entered);
  try_cancel(&a, "已完成");
  try_cancel(&b, "执行中");
  try_cancel(&c, "排队中");

  puts("\n先让循环转一轮，B 还占着线程：");
  uv_run(uv_default_loop(), UV_RUN_ONCE);

  puts("\n再放 B 做完：");
  uv_sem_post(&gate);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);

  puts("\n不管取消成没成功，每个请求都恰好得到一次回调。");
  return uv_loop_close(uv_default_loop()) != 0;
}
