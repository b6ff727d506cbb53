/**
 * @file
 * @brief 实验：上限保护了什么（参数 cap），线程数改变了什么（参数 size）。
 *
 * 用 `make stage-9 LAYER=stages/09-fs-dns/lab ARGS=cap` 运行。线程池一个进程只启动一次，
 * 所以每次测量各用一个子进程。不访问网络，只用到公开接口。
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <uv.h>

#define MOST_REQUESTS 32 /**< 一次测量最多提交几个请求作为负载 */

/** 提交第 i 个请求，让它花 task_ms 毫秒。 */
typedef void (*load)(int i);

/** 任何一种请求。 */
union request {
  uv_work_t work;          /**< 自己的函数 */
  uv_fs_t fs;              /**< 文件操作 */
  uv_getaddrinfo_t lookup; /**< 查询 */
};

static union request reqs[MOST_REQUESTS]; /**< 负载里的请求 */
static unsigned task_ms;                  /**< 每个请求要花多少毫秒 */
static double origin;                     /**< 测量开始的时刻 */

/** 调用失败就说明原因，然后退出。 */
static void check(int err) {
  if (err < 0) {
    fprintf(stderr, "实验做不下去了：%s\n", uv_strerror(err));
    exit(1);
  }
}

/** 时钟的读数，单位是毫秒。 */
static double read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/** 打印一格：从测量开始到现在的毫秒数。 */
static void print_elapsed(void) {
  printf("%8.0f", read_clock(CLOCK_MONOTONIC) - origin);
}

/** 顶替 libc 的同名函数：查 "slow" 要等 task_ms 毫秒，查别的立即返回。 */
int getaddrinfo(const char* name, const char* service,
                const struct addrinfo* req, struct addrinfo** pai) {
  (void)service, (void)req, (void)pai;
  if (strcmp(name, "slow") == 0)
    uv_sleep(task_ms);
  return EAI_NONAME;
}

/** 查询的回调。data 不是 NULL 的是探针，要报告用时。 */
static void on_lookup(uv_getaddrinfo_t* req, int status, struct addrinfo* res) {
  (void)status, (void)res;
  if (req->data != NULL)
    print_elapsed();
}

/** 文件操作的回调。探针要报告用时。 */
static void on_fs(uv_fs_t* req) {
  check((int)req->result);
  if (req->data != NULL)
    print_elapsed();
  uv_fs_req_cleanup(req);
}

/** 一次很慢的查询。 */
static void slow_lookup(int i) {
  check(uv_getaddrinfo(uv_default_loop(), &reqs[i].lookup, on_lookup, "slow",
                       NULL, NULL));
}

/** 在工作线程里直接调用 getaddrinfo。 */
static void resolve(uv_work_t* req) {
  struct addrinfo* found;
  (void)req;
  (void)getaddrinfo("slow", NULL, NULL, &found);
}

/** 同样慢的查询，但作为普通任务提交，不受上限的约束。 */
static void uncapped_lookup(int i) {
  check(uv_queue_work(uv_default_loop(), &reqs[i].work, resolve, NULL));
}

/** 一次卡住的读：读一个 task_ms 毫秒之后才有内容的描述符。 */
static void stuck_read(int i) {
  static char ticks[MOST_REQUESTS][8];
  const struct itimerspec when = {.it_value.tv_nsec = task_ms * 1000000L};
  const uv_buf_t buf = uv_buf_init(ticks[i], sizeof(ticks[i]));

  int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  check(timer < 0 || timerfd_settime(timer, 0, &when, NULL) != 0 ? -errno : 0);
  check(uv_fs_read(uv_default_loop(), &reqs[i].fs, timer, &buf, 1, -1, on_fs));
}

/** 用掉 task_ms 毫秒的 CPU 时间；被抢占的时间不算。 */
static void burn(uv_work_t* req) {
  double until = read_clock(CLOCK_THREAD_CPUTIME_ID) + task_ms;
  (void)req;
  while (read_clock(CLOCK_THREAD_CPUTIME_ID) < until)
    continue;
}

/** 一个纯计算的请求。 */
static void computation(int i) {
  check(uv_queue_work(uv_default_loop(), &reqs[i].work, burn, NULL));
}

/** 探针：一次本该立即完成的 stat。 */
static void probe_stat(void) {
  static uv_fs_t req = {.data = &req};
  check(uv_fs_stat(uv_default_loop(), &req, "/", on_fs));
}

/** 探针：一次本该立即完成的查询。 */
static void probe_lookup(void) {
  static uv_getaddrinfo_t req = {.data = &req};
  check(uv_getaddrinfo(uv_default_loop(), &req, on_lookup, "fast", NULL, NULL));
}

/** 用 threads 个线程，提交 count 个请求。有探针就打印探针的用时，没有就打印总用时。 */
static void measure(int threads, load submit, int count, void (*probe)(void)) {
  char size[16];
  int status = 1;

  fflush(stdout);
  if (fork() != 0) {
    if (wait(&status) < 0 || status != 0)
      exit(1);
    return;
  }
  snprintf(size, sizeof(size), "%d", threads);
  setenv("UV_THREADPOOL_SIZE", size, 1);
  origin = read_clock(CLOCK_MONOTONIC);
  for (int i = 0; i < count; i++)
    submit(i);
  if (probe != NULL)
    probe();
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  if (probe == NULL)
    print_elapsed();
  exit(0);
}

/** 上限实验的一行：同样的负载，分别测两种探针和总用时。 */
static void cap_row(load submit, int count, const char* what) {
  measure(4, submit, count, probe_stat);
  measure(4, submit, count, probe_lookup);
  measure(4, submit, count, NULL);
  printf("    %d %s\n", count, what);
}

/** 实验一：各种负载之下，后来的请求要等多久。 */
static void cap_experiment(void) {
  task_ms = 200;
  puts("四个线程，负载里的每个请求花 200 毫秒。表里的数是毫秒：");
  puts("    stat  快查询  总用时    负载");
  cap_row(uncapped_lookup, 8, "次慢查询，用 uv_queue_work 提交");
  cap_row(slow_lookup, 8, "次慢查询，用 uv_getaddrinfo 提交");
  cap_row(slow_lookup, 2, "次慢查询，用 uv_getaddrinfo 提交");
  cap_row(stuck_read, 4, "次卡住的 uv_fs_read");
}

/** 实验二：同样的一批请求，换不同的线程数。 */
static void size_experiment(void) {
  task_ms = 20;
  printf(
      "%d 个请求，每个花 20 毫秒；这台机器有 %ld 个核。表里是总用时的毫秒数：\n",
      MOST_REQUESTS, sysconf(_SC_NPROCESSORS_ONLN));
  puts("  线程数    阻塞    查询    计算");
  for (int threads = 1; threads <= 2 * MOST_REQUESTS; threads *= 2) {
    printf("%8d", threads);
    measure(threads, uncapped_lookup, MOST_REQUESTS, NULL);
    measure(threads, slow_lookup, MOST_REQUESTS, NULL);
    measure(threads, computation, MOST_REQUESTS, NULL);
    putchar('\n');
  }
}

/** 实验的入口。 */
int main(int argc, char** argv) {
  if (argc == 2 && strcmp(argv[1], "cap") == 0) {
    cap_experiment();
  } else if (argc == 2 && strcmp(argv[1], "size") == 0) {
    size_experiment();
  } else {
    fputs("请选一个实验：ARGS=cap 或 ARGS=size。\n", stderr);
    return 2;
  }
  return 0;
}
