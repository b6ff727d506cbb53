/* 基准测试的八种负载。只用公开接口，同一份源码分别链接本库和 libuv。
 *
 *   workloads 负载 规模    规模是百分数，100 是正式测量
 *
 * 打印三个数：任务数，经过的纳秒数，整个进程用掉的 CPU 纳秒数。哪个请求不是恰好回调一次，就以失败退出。 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <uv.h>

enum { WINDOW = 64, BURST = 1000000, CANCELS = 500000, DURATION_MS = 200 };

/* 一个反复使用的请求，记着自己的账。 */
struct job {
  uv_work_t req;
  unsigned submits, runs, callbacks, cancels;
};

/* 一个循环和它的请求。 */
struct client {
  uv_loop_t loop;
  uv_work_cb work;
  struct job* jobs;
  long count;        /* jobs 的长度 */
  long delivered;    /* 至今的回调数 */
  uint64_t deadline; /* 过了这个时刻就不再提交 */
  bool is_late;
};

static long scale;
static uint64_t elapsed, cpu_used;

static void require(bool holds, const char* complaint) {
  if (!holds) {
    fprintf(stderr, "%s\n", complaint);
    exit(1);
  }
}

static uint64_t cpu_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void start_clocks(void) {
  cpu_used = cpu_time();
  elapsed = uv_hrtime();
}

static void stop_clocks(void) {
  elapsed = uv_hrtime() - elapsed;
  cpu_used = cpu_time() - cpu_used;
}

/* ---- 任务 ---- */

static void do_nothing(uv_work_t* req) {
  ((struct job*)req)->runs++;
}

/* 固定的运算量，约合一二十微秒。不能看表：被抢占的时间会算成干了活。 */
static void compute(uv_work_t* req) {
  volatile uint64_t result;
  uint64_t x = (uintptr_t)req;
  for (int i = 0; i < 7000; i++)
    x = (x ^ x >> 7) * 0x9e3779b97f4a7c15;
  result = x;
  (void)result;
  do_nothing(req);
}

static void sleep_1ms(uv_work_t* req) {
  uv_sleep(1);
  do_nothing(req);
}

static uv_sem_t entered, gate;

static void wait_at_gate(uv_work_t* req) {
  uv_sem_post(&entered);
  uv_sem_wait(&gate);
  do_nothing(req);
}

/* ---- 记账 ---- */

static void submit(struct client* client, struct job* job,
                   uv_after_work_cb after) {
  job->submits++;
  require(uv_queue_work(&client->loop, &job->req, client->work, after) == 0,
          "提交失败");
}

static void submit_all(struct client* client, uv_after_work_cb after) {
  for (long i = 0; i < client->count; i++)
    submit(client, &client->jobs[i], after);
}

static void settle(uv_work_t* req, int status) {
  struct job* job = (struct job*)req;
  struct client* client = req->loop->data;

  client->delivered++;
  require(++job->callbacks == job->submits, "回调比提交多");
  require(job->runs + job->cancels == job->submits, "执行的次数不对");
  require(status == (job->cancels ? UV_ECANCELED : 0), "status 不对");
}

static void settle_and_resubmit(uv_work_t* req, int status) {
  struct client* client = req->loop->data;

  settle(req, status);
  if (client->delivered % WINDOW == 0) /* 看表比一个空任务还贵。 */
    client->is_late = uv_hrtime() > client->deadline;
  if (!client->is_late)
    submit(client, (struct job*)req, settle_and_resubmit);
}

static struct client* open_client(long count, uv_work_cb work) {
  struct client* client = calloc(1, sizeof(*client));
  struct job* jobs = calloc(count, sizeof(*jobs));

  require(client != NULL && jobs != NULL, "内存不足");
  require(uv_loop_init(&client->loop) == 0, "uv_loop_init 失败");
  for (long i = 0; i < count; i++)
    jobs[i].req.data = client; /* 先写一遍，缺页就不算在成绩里。 */
  client->loop.data = client;
  client->work = work;
  client->jobs = jobs;
  client->count = count;
  client->deadline = uv_hrtime() + DURATION_MS * 10000L * scale;
  return client;
}

/* 对完账再释放，返回它做了多少个任务。 */
static long close_client(struct client* client) {
  long delivered = client->delivered;

  for (long i = 0; i < client->count; i++)
    require(client->jobs[i].callbacks == client->jobs[i].submits,
            "有请求没有得到回调");
  require(uv_loop_close(&client->loop) == 0, "uv_loop_close 失败");
  free(client->jobs);
  free(client);
  return delivered;
}

/* ---- 负载：各自掐表，返回任务数 ---- */

static long submit_then_drain(long count) {
  struct client* client = open_client(count, do_nothing);
  start_clocks();
  submit_all(client, settle);
  uv_run(&client->loop, UV_RUN_DEFAULT);
  stop_clocks();
  return close_client(client);
}

static void keep_in_flight(void* arg) {
  struct client* client = arg;
  submit_all(client, settle_and_resubmit);
  uv_run(&client->loop, UV_RUN_DEFAULT);
}

static long stream(long in_flight, uv_work_cb work) {
  struct client* client = open_client(in_flight, work);
  start_clocks();
  keep_in_flight(client);
  stop_clocks();
  return close_client(client);
}

static long burst(void) {
  return submit_then_drain(BURST * scale / 100);
}

static long window(void) {
  return stream(WINDOW, do_nothing);
}

static long pingpong(void) {
  return stream(1, do_nothing);
}

static long cpu(void) {
  return stream(WINDOW, compute);
}

static long blocking(void) {
  return stream(WINDOW, sleep_1ms);
}

static long multiloop(void) {
  struct client* mine = open_client(WINDOW, do_nothing);
  struct client* other = open_client(WINDOW, do_nothing);
  uv_thread_t thread;

  start_clocks();
  require(uv_thread_create(&thread, keep_in_flight, other) == 0,
          "无法创建线程");
  keep_in_flight(mine);
  uv_thread_join(&thread);
  stop_clocks();
  return close_client(mine) + close_client(other);
}

/* 先占住所有线程，再排好队；掐表的只有取消和交付。 */
static long cancel(void) {
  const char* size = getenv("UV_THREADPOOL_SIZE");
  long threads = size != NULL ? strtol(size, NULL, 10) : 4;
  struct client* holders = open_client(threads, wait_at_gate);
  struct client* client = open_client(CANCELS * scale / 100, do_nothing);

  submit_all(holders, settle);
  for (long i = 0; i < threads; i++)
    uv_sem_wait(&entered);
  submit_all(client, settle);

  start_clocks();
  for (long i = 0; i < client->count; i++) {
    require(uv_cancel((uv_req_t*)&client->jobs[i].req) == 0, "取消失败");
    client->jobs[i].cancels++;
  }
  uv_run(&client->loop, UV_RUN_DEFAULT);
  stop_clocks();

  for (long i = 0; i < threads; i++)
    uv_sem_post(&gate);
  uv_run(&holders->loop, UV_RUN_DEFAULT);
  close_client(holders);
  return close_client(client);
}

static void submit_next(uv_timer_t* timer) {
  static long next;
  struct client* client = timer->loop->data;

  submit(client, &client->jobs[next++], settle);
  if (next == client->count)
    uv_close((uv_handle_t*)timer, NULL);
}

static long sparse(void) {
  struct client* client = open_client(DURATION_MS * scale / 100, do_nothing);
  uv_timer_t timer;

  uv_timer_init(&client->loop, &timer);
  uv_timer_start(&timer, submit_next, 1, 1);
  start_clocks();
  uv_run(&client->loop, UV_RUN_DEFAULT);
  stop_clocks();
  return close_client(client);
}

static const struct workload {
  const char* name;
  long (*run)(void);
} workloads[] = {
    {"burst", burst},       {"window", window}, {"multiloop", multiloop},
    {"pingpong", pingpong}, {"cpu", cpu},       {"blocking", blocking},
    {"cancel", cancel},     {"sparse", sparse}, {NULL, NULL},
};

int main(int argc, char** argv) {
  const struct workload* workload = workloads;

  require(argc == 3, "用法：workloads 负载 规模");
  while (workload->name != NULL && strcmp(workload->name, argv[1]) != 0)
    workload++;
  require(workload->name != NULL, "没有这种负载");
  scale = strtol(argv[2], NULL, 10);
  require(scale >= 1 && scale <= 1000, "规模应当在 1 到 1000 之间");

  uv_sem_init(&entered, 0);
  uv_sem_init(&gate, 0);
  submit_then_drain(1); /* 创建线程的时间不算在内。 */
  uv_sleep(5);

  long tasks = workload->run();
  printf("%ld %llu %llu\n", tasks, (unsigned long long)elapsed,
         (unsigned long long)cpu_used);
  return 0;
}
