#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>

#include <kit.h>

static const char topic[] = "线程池的启动";

enum { MIB = 1 << 20 };

static void run_one(uv_work_cb work) {
  uv_work_t req;
  must(uv_queue_work(LOOP, &req, work, NULL));
  run_loop();
}

SAME(lazy_start, "第一次提交之前和之后", "0 个线程，4 个线程") {
  uv_work_t req;
  uv_run(LOOP, UV_RUN_NOWAIT);
  say("%d 个线程", count_threads());
  must(uv_queue_work(LOOP, &req, do_nothing, NULL));
  say("%d 个线程", count_threads());
  run_loop();
}

static void say_stack_size(uv_work_t* req) {
  pthread_attr_t attr;
  size_t size;
  (void)req;
  pthread_getattr_np(pthread_self(), &attr);
  pthread_attr_getstacksize(&attr, &size);
  pthread_attr_destroy(&attr);
  say("%zu MiB", size / MIB);
}

/* glibc 在进程启动时就按栈的限额定好了线程的默认栈，所以两处都要改。 */
static void limit_stacks(rlim_t size) {
  pthread_attr_t attr;
  must(setrlimit(RLIMIT_STACK, &(struct rlimit){size, size}));
  pthread_attr_init(&attr);
  pthread_attr_setstacksize(&attr, size);
  pthread_setattr_default_np(&attr);
  pthread_attr_destroy(&attr);
}

DIFFERENT_BEFORE("1.45", worker_stack, "栈的限额是 1 MiB 时，工作线程的栈",
                 "8 MiB", "1 MiB") {
  limit_stacks(MIB);
  run_one(say_stack_size);
}

static void say_own_stack_size(void* unused) {
  say_stack_size(unused);
}

SAME(default_stack, "把栈的限额改成 3 MiB，再创建线程", "3 MiB") {
  uv_thread_t thread;
  must(setrlimit(RLIMIT_STACK, &(struct rlimit){3UL * MIB, 3UL * MIB}));
  must(uv_thread_create(&thread, say_own_stack_size, NULL));
  must(uv_thread_join(&thread));
}

static void say_thread_name(uv_work_t* req) {
  char name[16];
  (void)req;
  pthread_getname_np(pthread_self(), name, sizeof(name));
  say("%s", strcmp(name, "cases") == 0 ? "沿用进程的名字" : name);
}

DIFFERENT_BEFORE("1.50", worker_name, "工作线程的名字", "libuv-worker",
                 "沿用进程的名字") {
  run_one(say_thread_name);
}

static void start_with(const char* size) {
  set_pool_size(size);
  run_one(do_nothing);
  say("%d 个线程", count_threads());
}

SAME(size_read_once, "线程数先设成 2，启动后改成 8", "2 个线程，2 个线程") {
  start_with("2");
  start_with("8");
}

/* UV_THREADPOOL_SIZE 是 text 时的一条对照。 */
#define SIZE(id, title, text, ours, theirs) \
  DIFFERENT(size_##id, "线程数是" title, ours, theirs) { \
    start_with(text); \
  }

#define WARNED "4 个线程，1 行警告"

SIZE(zero, " 0", "0", "1 个线程", "")
SIZE(huge, " 2000", "2000", "1024 个线程", "")
SIZE(padded, " +08，两边带空白和回车", " +08 \r", "8 个线程", "")
SIZE(empty, "空串", "", "4 个线程", "1 个线程")
SIZE(overflow, " 4294967296", "4294967296", "1024 个线程", "1 个线程")
SIZE(long, " 20 个 9", "99999999999999999999", "1024 个线程", "4 个线程")
SIZE(word, " abc", "abc", WARNED, "1 个线程")
SIZE(hex, " 0x10", "0x10", WARNED, "1 个线程")
SIZE(exponent, " 1e3", "1e3", WARNED, "1 个线程")
SIZE(suffix, " 8abc", "8abc", WARNED, "8 个线程")
SIZE(fraction, " 4.5", "4.5", WARNED, "4 个线程")
SIZE(negative, " -1", "-1", WARNED, "1024 个线程")
SIZE(full_width, "全角的８", "８", WARNED, "1 个线程")

/* 限制地址空间，让它只够再放 count 个线程的栈。 */
static void leave_room_for_stacks(rlim_t count) {
  char pages[32];
  FILE* file = fopen("/proc/self/statm", "r");

  if (file == NULL || fgets(pages, sizeof(pages), file) == NULL)
    abort();
  fclose(file);
  limit_stacks((rlim_t)8 * MIB);
  rlim_t used = strtoul(pages, NULL, 10) * getpagesize();
  rlim_t limit = used + (8 * count + 4) * MIB;
  must(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}));
}

DIFFERENT(some_threads, "内存只够创建两个线程", "2 个线程，1 行警告", "中止") {
  leave_room_for_stacks(2);
  start_with("4");
}

DIFFERENT(no_threads, "一个线程也创建不了，提交两次",
          "EAGAIN，EAGAIN，关闭循环 0，1 行警告", "中止") {
  uv_work_t req;
  leave_room_for_stacks(0);
  say("%s", code(uv_queue_work(LOOP, &req, do_nothing, say_status)));
  say("%s", code(uv_queue_work(LOOP, &req, do_nothing, say_status)));
  say("关闭循环 %s", code(uv_loop_close(LOOP)));
}
