/* 被跟踪的程序，链接真正的 libuv。第一个参数选一幕，见文件末尾。 */
#undef NDEBUG
#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <uv.h>

void hold(uv_work_t* req);
void spin(uv_work_t* req);

static uv_loop_t* loop;
static char** args;
static uv_sem_t arrived, released;
static atomic_bool is_over;
static int gate[2] = {-1, -1};
static uv_work_t works[100];
static uv_fs_t files[5];
static uv_getaddrinfo_t lookups[3];

void hold(uv_work_t* req) {
  (void)req;
  uv_sem_post(&arrived);
  uv_sem_wait(&released);
}

void spin(uv_work_t* req) {
  (void)req;
  uv_sem_post(&arrived);
  while (!is_over)
    continue;
}

/* 顶替 libc 的：不碰网络；名叫 slow 的要等放行。 */
int getaddrinfo(const char* name, const char* service,
                const struct addrinfo* req, struct addrinfo** pai) {
  (void)service, (void)req, (void)pai;
  if (strcmp(name, "slow") == 0)
    hold(NULL);
  return EAI_NONAME;
}

/* 顶替 libc 的：读 gate 之前先报到。 */
ssize_t read(int fd, void* buf, size_t nbytes) {
  if (fd == gate[0])
    uv_sem_post(&arrived);
  return syscall(SYS_read, fd, buf, nbytes);
}

static void on_fs(uv_fs_t* req) {
  uv_fs_req_cleanup(req);
}

static void on_lookup(uv_getaddrinfo_t* req, int status, struct addrinfo* res) {
  (void)req, (void)status, (void)res;
}

static void on_name(uv_getnameinfo_t* req, int status, const char* host,
                    const char* service) {
  (void)req, (void)status, (void)host, (void)service;
}

static void on_random(uv_random_t* req, int status, void* buf, size_t size) {
  (void)req, (void)status, (void)buf, (void)size;
}

/* 等 count 个请求开始执行，再运行参数里的 shell 命令。它失败了，就等着被杀死。 */
static void once_running(int count) {
  char number[16];
  for (int i = 0; i < count; i++)
    uv_sem_wait(&arrived);
  snprintf(number, sizeof(number), "%d", getpid());
  setenv("SUBJECT", number, 1);
  snprintf(number, sizeof(number), "%d", getppid());
  setenv("PARENT", number, 1);
  if (system(args[0]) != 0)
    pause();
}

static void kinds(void) {
  static uv_getnameinfo_t reverse;
  static uv_random_t dice;
  static char noise[8];
  struct sockaddr_in address;
  uv_ip4_addr("127.0.0.1", 80, &address);

  uv_queue_work(loop, &works[0], hold, NULL);
  uv_sem_wait(&arrived);
  uv_fs_stat(loop, &files[0], "/first", on_fs);
  uv_fs_stat(loop, &files[1], args[0], on_fs);
  uv_fs_fstat(loop, &files[2], 2, on_fs);
  uv_getaddrinfo(loop, &lookups[0], on_lookup, "a.invalid", NULL, NULL);
  uv_getnameinfo(loop, &reverse, on_name, (struct sockaddr*)&address,
                 NI_NUMERICHOST | NI_NUMERICSERV);
  uv_random(loop, &dice, noise, sizeof(noise), 0, on_random);
  uv_getaddrinfo(loop, &lookups[1], on_lookup, "b.invalid", NULL, NULL);
  assert(uv_cancel((uv_req_t*)&files[0]) == 0);
  assert(uv_cancel((uv_req_t*)&lookups[1]) == 0);
  assert(uv_cancel((uv_req_t*)&works[0]) == UV_EBUSY);
  if (args[1] != NULL)
    _exit(0);
  uv_sem_post(&released);
}

static void spins(void) {
  for (int i = 0; i < 4; i++)
    uv_queue_work(loop, &works[i], spin, NULL);
  uv_fs_stat(loop, &files[0], "/", on_fs);
  once_running(4);
  is_over = true;
}

static void reads(void) {
  char byte;
  uv_buf_t buf = uv_buf_init(&byte, 1);
  assert(pipe(gate) == 0);
  for (int i = 0; i < 4; i++)
    uv_fs_read(loop, &files[i], gate[0], &buf, 1, -1, on_fs);
  uv_fs_stat(loop, &files[4], "/", on_fs);
  once_running(4);
  close(gate[1]);
}

static void slow_lookups(void) {
  for (int i = 0; i < 3; i++)
    uv_getaddrinfo(loop, &lookups[i], on_lookup, "slow", NULL, NULL);
  once_running(2);
  for (int i = 0; i < 3; i++)
    uv_sem_post(&released);
}

static void forks(void) {
  uv_fs_stat(loop, &files[0], "/", on_fs);
  uv_run(loop, UV_RUN_DEFAULT);
  if (fork() == 0) {
    uv_loop_fork(loop);
    uv_fs_stat(loop, &files[0], "/", on_fs);
    uv_fs_stat(loop, &files[1], "/", on_fs);
    _exit(uv_run(loop, UV_RUN_DEFAULT));
  }
  wait(NULL);
}

static void nothing(void* arg) {
  (void)arg;
}

static void idle(void) {
  uv_thread_t thread;
  assert(getenv("UV_THREADPOOL_SIZE") == NULL);
  uv_thread_create(&thread, nothing, NULL);
  uv_thread_join(&thread);
}

static void release_holders(uv_fs_t* req) {
  on_fs(req);
  puts("stat 先做完了");
  for (int i = 0; i < 4; i++)
    uv_sem_post(&released);
}

static void overtake(void) {
  for (int i = 0; i < 4; i++)
    uv_queue_work(loop, &works[i], hold, NULL);
  uv_fs_stat(loop, &files[0], "/", release_holders);
}

static void print_line(uv_work_t* req) {
  (void)req;
  assert(write(1, "\n", 1) == 1);
}

static void exit_early(void) {
  for (int i = 0; i < 100; i++)
    uv_queue_work(loop, &works[i], print_line, NULL);
  exit(0);
}

/* ---- 随机的提交和取消。几种请求轮流使用同一块内存。 ---- */

struct slot {
  union uv_any_req req;
  bool is_cancelled;
  int runs, callbacks;
};

static atomic_int total_ran;

static void count_run(uv_work_t* req) {
  ((struct slot*)req)->runs++;
}

static void check_work(uv_work_t* req, int status) {
  struct slot* slot = (struct slot*)req;
  assert(status == (slot->is_cancelled ? UV_ECANCELED : 0));
  assert(slot->runs == !slot->is_cancelled && slot->callbacks++ == 0);
}

static void submit_any(uv_loop_t* own, struct slot* slot, int choice) {
  slot->is_cancelled = false;
  slot->runs = slot->callbacks = 0;
  if (choice == 0)
    uv_queue_work(own, &slot->req.work, count_run, check_work);
  else if (choice == 1)
    uv_fs_stat(own, &slot->req.fs, "/", on_fs);
  else
    uv_getaddrinfo(own, &slot->req.getaddrinfo, on_lookup, "x", NULL, NULL);
}

static void storm_on_own_loop(void* seed) {
  struct slot slots[20];
  uv_loop_t own;
  uv_loop_init(&own);
  for (long left = strtol(args[0], NULL, 10); left > 0; left -= 20) {
    for (int i = 0; i < 20; i++) {
      submit_any(&own, &slots[i], rand_r(seed) % 3);
      struct slot* victim = &slots[rand_r(seed) % (i + 1)];
      if (victim->is_cancelled) /* 回调之前，libuv 允许再取消一次。 */
        assert(uv_cancel(&victim->req.req) == 0);
      else if (rand_r(seed) % 3 == 0)
        victim->is_cancelled = uv_cancel(&victim->req.req) == 0;
    }
    uv_run(&own, UV_RUN_DEFAULT);
    for (int i = 0; i < 20; i++) {
      assert(slots[i].callbacks == (slots[i].req.req.type == UV_WORK));
      total_ran += !slots[i].is_cancelled;
    }
  }
  assert(uv_loop_close(&own) == 0);
}

static void storm(void) {
  unsigned seeds[] = {1, 2};
  uv_thread_t other;
  uv_thread_create(&other, storm_on_own_loop, &seeds[0]);
  storm_on_own_loop(&seeds[1]);
  uv_thread_join(&other);
  printf("%d\n", total_ran);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*play)(void);
  } scenes[] = {
      {"kinds", kinds},          {"spin", spins},      {"reads", reads},
      {"lookups", slow_lookups}, {"fork", forks},      {"idle", idle},
      {"overtake", overtake},    {"exit", exit_early}, {"storm", storm}};
  assert(argc > 1);
  alarm(60); /* 测试卡住被结束了，也别留下这个进程。 */
  args = argv + 2;
  loop = uv_default_loop();
  uv_sem_init(&arrived, 0);
  uv_sem_init(&released, 0);
  for (size_t i = 0; i < sizeof(scenes) / sizeof(scenes[0]); i++)
    if (strcmp(argv[1], scenes[i].name) == 0)
      scenes[i].play();
  return uv_run(loop, UV_RUN_DEFAULT);
}
