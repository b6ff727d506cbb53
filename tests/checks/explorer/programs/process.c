/* 进程的开始和结束，C 库，以及经过里的名字。 */
#include <semaphore.h>

#include "cases.h"

static int data;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void* wait_for_mutex(void* unused) {
  pthread_mutex_lock(&mutex);
  return unused;
}

static void* fail(void* unused) {
  assert(unused != NULL);
  return unused;
}

static void* quit(void* unused) {
  exit(unused != NULL);
}

CASE(main_returns, ok, "") {
  pthread_mutex_lock(&mutex);
  spawn(wait_for_mutex, NULL);
}

CASE(main_returns_too_late, assert, "别的线程抢在了前面") {
  spawn(fail, NULL);
}

CASE(main_stays, deadlock, "wait_for_mutex 等 mutex") {
  pthread_mutex_lock(&mutex);
  spawn(wait_for_mutex, NULL);
  pthread_exit(NULL);
}

CASE(thread_exits, ok, "") {
  pthread_join(spawn(quit, NULL), NULL);
  abort();
}

CASE(exit_status, status, "以状态 1 退出") {
  quit(&data);
}

static void check_data(void) {
  assert(data == 1);
}

CASE(at_exit, assert, "data == 1") {
  atexit(check_data);
}

static void* set_data(void* unused) {
  pthread_mutex_lock(&mutex);
  data = 1;
  pthread_mutex_unlock(&mutex);
  return unused;
}

CASE(sleep_for_join, assert, "等多久都不能代替同步") {
  spawn(set_data, NULL);
  sleep(1);
  pthread_mutex_lock(&mutex);
  check_data();
}

CASE(null_pointer, crash, "用了无效的指针") {
  data = *(int* volatile)(long)data; /* NOLINT */
}

CASE(unknown_call, unknown, "调用了 getppid") {
  data = getppid();
}

CASE(assembly, unknown, "内联汇编") {
  __asm__ volatile("" ::: "memory");
  __asm__ volatile(".balign 4");
}

/* ---- C 库 ---- */

static char message[16];

static void* write_message(void* unused) {
  snprintf(message, sizeof(message), "%d", 42);
  return unused;
}

static void* measure_message(void* unused) {
  printf("\033[2J%zu\n", strlen(message));
  return unused;
}

CASE(strings, race, "对 message[0] 的两次访问") {
  run_both(write_message, measure_message);
}

CASE(escape_sequence, assert, "打印：[2J0") {
  measure_message(NULL);
  check_data();
}

CASE(seeded, ok, "") {
  char* text = strdup("12 3.5");
  char* longer = realloc(text, 100);
  srand(7);            /* NOLINT(cert-msc32-c) */
  int number = rand(); /* NOLINT(cert-msc30-c) */
  srand(7);            /* NOLINT(cert-msc32-c) */
  assert(number == rand() && time(NULL) > 0 && strtol(longer, NULL, 10) == 12);
  free(longer);
}

CASE(no_input, input, "INPUT=") {
  data = getchar();
}

/* 检查会先在这个文件里写上 1，事后看它是不是还在。 */
CASE(files, ok, "") {
  char line[8];
  FILE* file = fopen(getenv("SCRATCH"), "a");
  fputs("2", file);
  fclose(file);
  file = fopen(getenv("SCRATCH"), "r");
  assert(strcmp(fgets(line, sizeof(line), file), "12") == 0);
  fclose(file);
}

/* ---- 名字 ---- */

typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t filled;
  struct node {
    struct node* next;
    double weight;
  } * first;
} stack;

static void* pop(void* argument) {
  stack* s = argument;
  pthread_mutex_lock(&s->lock);
  /* clang-format off */
  while (s->first == NULL) pthread_cond_wait(&s->filled, &s->lock);
  /* clang-format on */
  s->first->weight += 0.5;
  pthread_mutex_unlock(&s->lock);
  return NULL;
}

CASE(heap_condition, deadlock, "pop 睡在 stack.filled 上") {
  stack* s = calloc(1, sizeof(*s));
  pthread_join(spawn(pop, s), NULL);
  free(s);
}

CASE(heap_field, assert, "把 node.weight 从 0 改成 0.5") {
  stack* s = calloc(1, sizeof(*s));
  s->first = calloc(1, sizeof(*s->first));
  pthread_join(spawn(pop, s), NULL);
  assert(s->first->weight == 0);
}

static void* bump(void* cell) {
  ++*(int*)cell;
  return NULL;
}

static void bump_twice(int* cell) {
  pthread_t thread = spawn(bump, cell);
  bump(cell);
  pthread_join(thread, NULL);
}

CASE(local_array, lost, "看到 grid[1][2] 是 0") {
  int grid[2][3] = {{0}};
  bump_twice(&grid[1][2]);
}

CASE(variable_length_array, lost, "看到 row[2] 是 0") {
  int row[data + 3];
  row[2] = 0;
  bump_twice(&row[2]);
}

CASE(heap_array, lost, "看到 cells[2] 是 0") {
  int* cells = calloc(4, sizeof(*cells));
  bump_twice(&cells[2]);
  free(cells);
}

static void* post(void* semaphore) {
  sem_post(semaphore);
  return NULL;
}

CASE(local_semaphore, deadlock, "主线程等信号量 done") {
  sem_t done;
  sem_init(&done, 0, 0);
  pthread_join(spawn(post, &done), NULL);
  sem_wait(&done);
  sem_wait(&done);
}
