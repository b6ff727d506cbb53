/* “从空文件写一个线程池”的一份答案，想自己写的请先别看。
 *
 * 它和书里的设计处处不同：没有标记，慢任务领到名额才进任务队列；没有条件变量，信号量数着
 * 队列里的任务；线程按需增加；没有退出消息，醒来发现队列是空的就退出。 */
#include <fatal.h>
#include <pool.h>
#include <post.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uv_sem_t tickets;
static QUEUE ready = {&ready, &ready}, held_back = {&held_back, &held_back};
static uv_thread_t threads[MAX_THREADPOOL_SIZE];
static unsigned size, spawned, unfinished, admitted;
static bool closing;

struct entry {
  QUEUE node;
  struct uv__task* task;
  bool is_slow;
};

static void make_ready(QUEUE* node) {
  QUEUE_INSERT_TAIL(&ready, node);
  uv_sem_post(&tickets);
}

/* 关闭之后，最后一个任务做完时，给每个线程发一张空票。 */
static void dismiss_if_done(void) {
  if (closing && unfinished == 0)
    for (unsigned i = 0; i < spawned; i++)
      uv_sem_post(&tickets);
}

static struct entry* take(void) {
  uv_sem_wait(&tickets);
  uv_mutex_lock(&lock);
  QUEUE* node = QUEUE_EMPTY(&ready) ? NULL : queue_pop(&ready);
  uv_mutex_unlock(&lock);
  return (struct entry*)node;
}

static void retire(struct entry* entry) {
  uv_mutex_lock(&lock);
  if (entry->is_slow && !QUEUE_EMPTY(&held_back))
    make_ready(queue_pop(&held_back));
  else if (entry->is_slow)
    admitted--;
  unfinished--;
  dismiss_if_done();
  uv_mutex_unlock(&lock);
  free(entry);
}

static void work(void* unused) {
  (void)unused;
  for (struct entry* entry; (entry = take()) != NULL; retire(entry))
    entry->task->run(entry->task);
}

static void accept_task(struct uv__task* task, bool is_slow) {
  if (size == 0) {
    size = uv__threadpool_size();
    uv__check(uv_sem_init(&tickets, 0), "uv_sem_init");
  }
  if (++unfinished > spawned && spawned < size)
    uv__check(uv_thread_create(&threads[spawned++], work, NULL),
              "uv_thread_create");

  struct entry* entry = malloc(sizeof(*entry));
  *entry = (struct entry){.task = task, .is_slow = is_slow};
  if (is_slow && admitted == (size + 1) / 2) {
    QUEUE_INSERT_TAIL(&held_back, &entry->node);
  } else {
    admitted += is_slow;
    make_ready(&entry->node);
  }
}

int uv__post(struct uv__task* task, enum uv__work_kind kind) {
  uv_mutex_lock(&lock);
  int err = closing ? UV_EINVAL : 0;
  if (err == 0)
    accept_task(task, kind == UV__WORK_SLOW_IO);
  uv_mutex_unlock(&lock);
  return err;
}

void uv__threadpool_cleanup(void) {
  uv_mutex_lock(&lock);
  unsigned to_join = closing ? 0 : spawned;
  closing = true;
  dismiss_if_done();
  uv_mutex_unlock(&lock);
  for (unsigned i = 0; i < to_join; i++)
    uv_thread_join(&threads[i]);
}
