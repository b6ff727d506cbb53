/* 用 uv_queue_work 的各种负载。新添一种，还要把它写进 bench.py 的 WORKLOADS。 */
#include <stdatomic.h>

#include <compute.h>
#include <driver.h>

static void compute_briefly(uv_work_t* req) {
  compute(SMALL_STEPS);
  do_nothing(req);
}

static void compute_longer(uv_work_t* req) {
  compute(CPU_STEPS);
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

static long stream(long in_flight, uv_work_cb work) {
  struct client* client = open_client(in_flight, work);
  start_clocks();
  keep_in_flight(client);
  stop_clocks();
  return close_client(client);
}

WORKLOAD(burst) {
  struct client* client = open_client(scaled(50000), do_nothing);
  start_clocks();
  do {
    submit_all(client, settle);
    uv_run(&client->loop, UV_RUN_DEFAULT);
  } while (uv_hrtime() < client->deadline);
  stop_clocks();
  return close_client(client);
}

WORKLOAD(window) {
  return stream(WINDOW, do_nothing);
}

WORKLOAD(pingpong) {
  return stream(1, do_nothing);
}

WORKLOAD(small) {
  return stream(WINDOW, compute_briefly);
}

WORKLOAD(cpu) {
  return stream(WINDOW, compute_longer);
}

WORKLOAD(blocking) {
  return stream(WINDOW, sleep_1ms);
}

WORKLOAD(multiloop) {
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
WORKLOAD(cancel) {
  long threads = pool_size();
  struct client* holders = open_client(threads, wait_at_gate);
  struct client* client = open_client(scaled(500000), do_nothing);

  uv_sem_init(&entered, 0);
  uv_sem_init(&gate, 0);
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

WORKLOAD(sparse) {
  struct client* client = open_client(scaled(600), do_nothing);
  uv_timer_t timer;

  uv_timer_init(&client->loop, &timer);
  uv_timer_start(&timer, submit_next, 1, 1);
  start_clocks();
  uv_run(&client->loop, UV_RUN_DEFAULT);
  stop_clocks();
  return close_client(client);
}

static atomic_uint_least64_t reached_at;

/* 前面的任务一直算，直到最后一个任务开工。 */
static void compute_until_last(uv_work_t* req) {
  struct client* client = req->data;

  if (req == &client->jobs[client->count - 1].req)
    reached_at = uv_hrtime();
  while (reached_at == 0)
    continue;
  do_nothing(req);
}

/* 任务和线程一样多，谁也不必排队。成绩是最后一个任务平均等了多久才开工。 */
WORKLOAD(behind) {
  struct client* client = open_client(pool_size(), compute_until_last);
  uint64_t waited = 0, trials = 0;

  client->deadline = deadline_after(600); /* 线程多时，一遍就要 0.3 秒。 */
  start_clocks();
  do {
    uv_sleep(2); /* 让工作线程都睡下。 */
    reached_at = 0;
    uint64_t start = uv_hrtime();
    submit_all(client, settle);
    uv_run(&client->loop, UV_RUN_DEFAULT);
    waited += reached_at - start;
    trials++;
  } while (uv_hrtime() < client->deadline);
  stop_clocks();
  latency = waited / trials;
  return close_client(client);
}
