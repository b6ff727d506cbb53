#include <glob.h>
#include <signal.h>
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
