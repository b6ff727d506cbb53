#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include <kit.h>

void run_loop(void) {
  uv_run(LOOP, UV_RUN_DEFAULT);
}

void set_pool_size(const char* size) {
  setenv("UV_THREADPOOL_SIZE", size, 1);
}

const char* code(long result) {
  return result == 0 ? "0" : uv_err_name((int)result);
}

void must(long result) {
  if (result < 0) {
    say("准备时出错：%s", code(result));
    _exit(1);
  }
}

int count_threads(void) {
  glob_t threads;
  must(-glob("/proc/self/task/*", 0, NULL, &threads));
  int count = (int)threads.gl_pathc - 1;
  globfree(&threads);
  return count;
}

/* 把一个线程被换下 CPU 的次数加到 switches 上，返回它是否睡着。 */
static bool sleeps(const char* status_path, long* switches) {
  char line[256];
  bool is_asleep = false;
  FILE* file = fopen(status_path, "r");

  while (file != NULL && fgets(line, sizeof(line), file) != NULL) {
    is_asleep |= strncmp(line, "State:\tS", 8) == 0;
    if (strstr(line, "ctxt_switches:") != NULL)
      *switches += strtol(strchr(line, ':') + 1, NULL, 10);
  }
  if (file != NULL)
    fclose(file);
  return is_asleep;
}

/* 别的线程都睡着，就返回它们被换下的总次数，否则返回 -1。 */
static long switches_if_all_asleep(void) {
  glob_t threads;
  char own[64];
  long switches = 0;
  bool all_asleep = true;

  snprintf(own, sizeof(own), "/proc/self/task/%d/status", gettid());
  must(-glob("/proc/self/task/*/status", 0, NULL, &threads));
  for (size_t i = 0; i < threads.gl_pathc; i++)
    if (strcmp(threads.gl_pathv[i], own) != 0)
      all_asleep &= sleeps(threads.gl_pathv[i], &switches);
  globfree(&threads);
  return all_asleep ? switches : -1;
}

/* 看一遍不算数：看后面的线程时，前面的可能又被叫醒了。连着两遍都没有动静才算。 */
void wait_until_others_sleep(void) {
  long before, now = -1;
  do {
    sched_yield();
    before = now;
    now = switches_if_all_asleep();
  } while (now < 0 || now != before);
}

void in_child(void (*body)(void)) {
  int status = 0;
  pid_t child = fork();

  must(child);
  if (child == 0) {
    body();
    _exit(0);
  }
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status))
    say("子进程%s", WTERMSIG(status) == SIGABRT ? "中止" : "崩溃");
  else if (status != 0)
    say("子进程的退出码是 %d", WEXITSTATUS(status));
}

void gate_init(struct gate* gate) {
  must(uv_sem_init(&gate->arrived, 0));
  must(uv_sem_init(&gate->opened, 0));
}

void gate_pass(struct gate* gate) {
  uv_sem_post(&gate->arrived);
  uv_sem_wait(&gate->opened);
}

void gate_await(struct gate* gate, int count) {
  while (count-- > 0)
    uv_sem_wait(&gate->arrived);
}

void gate_open(struct gate* gate, int count) {
  while (count-- > 0)
    uv_sem_post(&gate->opened);
}

void do_nothing(uv_work_t* req) {
  (void)req;
}

void say_status(uv_work_t* req, int status) {
  (void)req;
  say("回调得到 %s", code(status));
}

/* 一批占着线程的请求。直到进程结束都不释放，所以可以一批接一批地用。 */
static struct holders {
  struct gate gate;
  int count;
  uv_work_t reqs[];
} * holders;

static void hold(uv_work_t* req) {
  gate_pass(req->data);
}

void hold_workers(int count) {
  holders = calloc(1, sizeof(*holders) + count * sizeof(uv_work_t));
  if (holders == NULL)
    abort();
  gate_init(&holders->gate);
  holders->count = count;
  for (int i = 0; i < count; i++) {
    holders->reqs[i].data = &holders->gate;
    must(uv_queue_work(LOOP, &holders->reqs[i], hold, NULL));
  }
  gate_await(&holders->gate, count);
}

void release_workers(void) {
  gate_open(&holders->gate, holders->count);
}
