/* 循环一边跑 window，一边观察一个套接字；另一个线程隔一会儿发来一个字节，等它送回去。 */
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <driver.h>

enum { MAX_TRIPS = 100000, PAUSE_US = 500 };

static int ends[2];
static uint64_t trips[MAX_TRIPS];
static size_t trip_count;

static void echo(uv_poll_t* watcher, int status, int events) {
  char byte;
  (void)events;

  require(status == 0, "套接字出错了");
  if (read(ends[0], &byte, 1) == 1)
    require(write(ends[0], &byte, 1) == 1, "无法回信");
  else
    uv_close((uv_handle_t*)watcher, NULL); /* 对方说完了。 */
}

static void ping(void* arg) {
  const struct client* client = arg;
  char byte = 0;

  do {
    uint64_t start = uv_hrtime();
    require(write(ends[1], &byte, 1) == 1 && read(ends[1], &byte, 1) == 1,
            "没有收到回信");
    trips[trip_count++] = uv_hrtime() - start;
    usleep(PAUSE_US);
  } while (uv_hrtime() < client->deadline && trip_count < MAX_TRIPS);
  shutdown(ends[1], SHUT_WR);
}

static long flood_and_echo(long milliseconds) {
  struct client* client = open_client(WINDOW, do_nothing);
  uv_poll_t watcher;
  uv_thread_t peer;

  client->deadline = deadline_after(milliseconds);
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
              uv_poll_init(&client->loop, &watcher, ends[0]) == 0 &&
              uv_poll_start(&watcher, UV_READABLE, echo) == 0,
          "无法观察套接字");
  require(uv_thread_create(&peer, ping, client) == 0, "无法创建线程");
  start_clocks();
  keep_in_flight(client);
  stop_clocks();
  uv_thread_join(&peer);
  return close_client(client);
}

WORKLOAD(socket) {
  return flood_and_echo(200);
}

static int by_length(const void* a, const void* b) {
  uint64_t left = *(const uint64_t*)a, right = *(const uint64_t*)b;
  return (left > right) - (left < right);
}

/* 成绩是来回时间的第 99 百分位数。多跑一会儿，样本才够。 */
WORKLOAD(echo) {
  long tasks = flood_and_echo(600);
  qsort(trips, trip_count, sizeof(*trips), by_length);
  latency = trips[trip_count * 99 / 100];
  return tasks;
}
