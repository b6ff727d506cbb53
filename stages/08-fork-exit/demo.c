/**
 * @file
 * @brief 演示：线程池正忙的时候 fork，父子进程各用各的循环。
 *
 * 加上参数 naive，子进程就不调用 uv_loop_fork，可以看到后果。只用到公开接口。
 */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <uv.h>

/** uv_run 过了这么多秒还不返回，就当它卡住了。 */
#define PATIENCE 2

static const char* who = "父进程"; /**< 本进程在输出里的名字 */
static uv_sem_t entered;           /**< 工作线程被占住了 */
static uv_sem_t gate;              /**< 放工作线程走 */

/** 调用失败就说明原因，然后退出。 */
static void check(int err, const char* call) {
  if (err != 0) {
    fprintf(stderr, "%s：%s 失败：%s\n", who, call, uv_strerror(err));
    exit(1);
  }
}

/**
 * 一下就做完的工作。
 * @context 工作线程，不持锁。
 */
static void pass(uv_work_t* req) {
  (void)req;
}

/**
 * 占住工作线程，直到被放行。
 * @context 工作线程，不持锁。
 */
static void block(uv_work_t* req) {
  (void)req;
  uv_sem_post(&entered);
  uv_sem_wait(&gate);
}

/**
 * 报告哪个进程得到了回调。
 * @context 循环线程，不持锁。
 */
static void report(uv_work_t* req, int status) {
  check(status, "请求");
  printf("  %s：%s 的回调\n", who, (const char*)req->data);
}

/** 提交请求，失败就退出。 */
static void submit(uv_work_t* req, uv_work_cb work) {
  check(uv_queue_work(uv_default_loop(), req, work, report), "uv_queue_work");
}

/** SIGALRM 的处理函数：说明卡住了，然后结束进程。 */
static void give_up(int signal_number) {
  static const char text[] = "  uv_run 卡住了，只好结束这个进程。\n";
  (void)signal_number;
  _exit(write(STDOUT_FILENO, text, sizeof(text) - 1) < 0 ? 2 : 1);
}

/** 运行循环，直到请求都已交付，再关闭它。 */
static void run_loop(void) {
  alarm(PATIENCE);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  alarm(0);
  check(uv_loop_close(uv_default_loop()), "uv_loop_close");
  printf("  %s：uv_run 返回了\n", who);
}

/** 子进程：用继承来的循环做一件自己的事。 */
static _Noreturn void be_child(bool is_naive) {
  uv_work_t d = {.data = "D"};

  who = "子进程";
  printf("\n子进程%s uv_loop_fork，提交 D，运行循环：\n",
         is_naive ? "不调用" : "先调用");
  if (!is_naive)
    check(uv_loop_fork(uv_default_loop()), "uv_loop_fork");
  submit(&d, pass);
  run_loop();
  exit(0);
}

/** 演示的入口。 */
int main(int argc, char** argv) {
  uv_work_t a = {.data = "A"}, b = {.data = "B"}, c = {.data = "C"};
  bool is_naive = argc == 2 && strcmp(argv[1], "naive") == 0;
  int status;

  if (argc > 1 && !is_naive) {
    fputs("这个演示只认识一个参数：naive。\n", stderr);
    return 2;
  }
  setenv("UV_THREADPOOL_SIZE", "1", 1); /* 只有一个线程，先后次序就是确定的。 */
  setvbuf(stdout, NULL, _IOLBF, 0); /* 缓冲区里没写出的字也会被 fork 复制。 */
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
  uv_sem_init(&entered, 0);
  uv_sem_init(&gate, 0);

  submit(&a, pass);
  submit(&b, block);
  submit(&c, pass);
  uv_sem_wait(&entered);
  puts("A 已完成但还没交付，B 执行中，C 排队中。就在这时 fork。");

  pid_t child = fork();
  check(child < 0 ? -errno : 0, "fork");
  if (child == 0)
    be_child(is_naive);
  waitpid(child, &status, 0);

  puts("\n子进程结束了。父进程放 B 做完，运行循环：");
  uv_sem_post(&gate);
  run_loop();
  uv_library_shutdown();
  return status != 0;
}
