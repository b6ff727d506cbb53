/* 负载程序的入口。它只用公开接口，同一份源码分别链接本库和 libuv。
 *
 *   workloads 负载 规模    规模是百分数，100 是正式测量
 *
 * 打印四个数：任务数，经过的时间，整个进程的 CPU 时间，延迟；时间的单位是纳秒。
 * 哪个请求不是恰好回调一次，就以失败退出。 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <driver.h>

struct workload* workloads;
uint64_t latency;
static long scale;
static uint64_t elapsed, cpu_used;

void require(bool holds, const char* complaint) {
  if (!holds) {
    fprintf(stderr, "%s\n", complaint);
    exit(1);
  }
}

long scaled(long full) {
  return full * scale / 100;
}

long pool_size(void) {
  const char* size = getenv("UV_THREADPOOL_SIZE");
  return size != NULL ? strtol(size, NULL, 10) : 4;
}

uint64_t deadline_after(long milliseconds) {
  return uv_hrtime() + scaled(milliseconds * 1000) * 1000;
}

static uint64_t cpu_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void start_clocks(void) {
  cpu_used = cpu_time();
  elapsed = uv_hrtime();
}

void stop_clocks(void) {
  elapsed = uv_hrtime() - elapsed;
  cpu_used = cpu_time() - cpu_used;
}

/* ---- 记账 ---- */

void do_nothing(uv_work_t* req) {
  ((struct job*)req)->runs++;
}

void submit(struct client* client, struct job* job, uv_after_work_cb after) {
  job->submits++;
  require(uv_queue_work(&client->loop, &job->req, client->work, after) == 0,
          "提交失败");
}

void submit_all(struct client* client, uv_after_work_cb after) {
  for (long i = 0; i < client->count; i++)
    submit(client, &client->jobs[i], after);
}

void settle(uv_work_t* req, int status) {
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

struct client* open_client(long count, uv_work_cb work) {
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
  client->deadline = deadline_after(200);
  return client;
}

/* 对完账再释放，返回它做了多少个任务。 */
long close_client(struct client* client) {
  long delivered = client->delivered;

  for (long i = 0; i < client->count; i++)
    require(client->jobs[i].callbacks == client->jobs[i].submits,
            "有请求没有得到回调");
  require(uv_loop_close(&client->loop) == 0, "uv_loop_close 失败");
  free(client->jobs);
  free(client);
  return delivered;
}

void keep_in_flight(void* arg) {
  struct client* client = arg;
  submit_all(client, settle_and_resubmit);
  uv_run(&client->loop, UV_RUN_DEFAULT);
}

/* 创建线程的时间不算在成绩里。 */
static void warm_up(void) {
  struct client* client = open_client(1, do_nothing);
  submit_all(client, settle);
  uv_run(&client->loop, UV_RUN_DEFAULT);
  close_client(client);
  uv_sleep(5);
}

int main(int argc, char** argv) {
  const struct workload* workload = workloads;

  require(argc == 3, "用法：workloads 负载 规模");
  while (workload != NULL && strcmp(workload->name, argv[1]) != 0)
    workload = workload->next;
  require(workload != NULL, "没有这种负载");
  scale = strtol(argv[2], NULL, 10);
  require(scale >= 1 && scale <= 1000, "规模应当在 1 到 1000 之间");

  warm_up();
  long tasks = workload->run();
  printf("%ld %llu %llu %llu\n", tasks, (unsigned long long)elapsed,
         (unsigned long long)cpu_used, (unsigned long long)latency);
  return 0;
}
