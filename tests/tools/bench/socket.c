/* 循环一边跑 window，一边观察一个套接字；另一个线程隔一会儿发来一个字节，等它送回去。 */
#include <sys/socket.h>
#include <unistd.h>

#include <driver.h>

enum { PAUSE_US = 500 };

static int ends[2];
static uint64_t trips, trip_time;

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
    trip_time += uv_hrtime() - start;
    trips++;
    usleep(PAUSE_US);
  } while (uv_hrtime() < client->deadline);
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

/* 成绩是来回时间的平均数。有的来回要多等一个时间片，百分位数会在两种情形之间跳。 */
WORKLOAD(echo) {
  long tasks = flood_and_echo(600);
  latency = trip_time / trips;
  return tasks;
}
