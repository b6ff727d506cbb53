#include <signal.h>
#include <sys/time.h>

#include <kit.h>

static const char topic[] = "定时器";

static uv_timer_t timer;
static bool has_rung;

static void ring(uv_timer_t* handle) {
  (void)handle;
  has_rung = true;
}

static void ignore(int signal_number) {
  (void)signal_number;
}

DIFFERENT(once_with_signals, "UV_RUN_ONCE 等定时器时信号不断", "等到了",
          "提前返回") {
  const struct timeval tick = {.tv_usec = 1000};

  sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
  must(setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL));
  must(uv_timer_init(LOOP, &timer));
  must(uv_timer_start(&timer, ring, 200, 0));
  uv_run(LOOP, UV_RUN_ONCE);
  must(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
  say(has_rung ? "等到了" : "提前返回");
}
