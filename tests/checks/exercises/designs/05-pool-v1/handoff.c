/* “从空文件写一个线程池”的一份答案，想自己写的请先别看。
 *
 * 工作线程不取任务：任务直接派给空闲的线程，每个线程睡在自己的条件变量上。两类任务排在同一张
 * 单链表里，派不出去的慢任务就跳过。读写锁是入口的闸门，线程局部变量记着自己是谁。 */
#include <stdlib.h>

#include <pool.h>
#include <post.h>

struct item {
  struct item* next;
  struct uv__task* task;
  bool is_slow;
};

struct worker {
  struct worker* next_idle;
  struct item* item;
  pthread_cond_t bell;
  pthread_t thread;
};

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static bool is_shut;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct worker *workers, *idle;
static struct item* waiting;
static unsigned size, spawned, slow_slots;
static bool draining;

static _Thread_local struct worker* me;

static void* work(void* worker);

static struct worker* hire(void) {
  struct worker* worker = idle;
  if (worker != NULL) {
    idle = worker->next_idle;
  } else if (spawned < size) {
    worker = &workers[spawned++];
    pthread_cond_init(&worker->bell, NULL);
    pthread_create(&worker->thread, NULL, work, worker);
  }
  return worker;
}

static void dispatch(void) {
  struct item** link = &waiting;
  while (*link != NULL) {
    struct item* item = *link;
    if (item->is_slow && slow_slots == 0) {
      link = &item->next;
      continue;
    }
    struct worker* worker = hire();
    if (worker == NULL)
      return;
    *link = item->next;
    slow_slots -= item->is_slow;
    worker->item = item;
    pthread_cond_signal(&worker->bell);
  }
}

static void run_mine(void) {
  pthread_mutex_unlock(&lock);
  me->item->task->run(me->item->task);
  pthread_mutex_lock(&lock);
  slow_slots += me->item->is_slow;
  free(me->item);
  me->item = NULL;
  me->next_idle = idle;
  idle = me;
  dispatch();
}

/* 名额总是交还给刚空出来的线程，所以关闭期间，手里没有任务的线程可以先走。 */
static void* work(void* worker) {
  me = worker;
  pthread_mutex_lock(&lock);
  while (me->item != NULL || !draining) {
    if (me->item != NULL)
      run_mine();
    else
      pthread_cond_wait(&me->bell, &lock);
  }
  pthread_mutex_unlock(&lock);
  return NULL;
}

static void accept_task(struct uv__task* task, bool is_slow) {
  struct item* item = malloc(sizeof(*item));
  *item = (struct item){.task = task, .is_slow = is_slow};

  pthread_mutex_lock(&lock);
  if (workers == NULL) {
    size = uv__threadpool_size();
    slow_slots = (size + 1) / 2;
    workers = calloc(size, sizeof(*workers));
  }
  struct item** link = &waiting;
  while (*link != NULL)
    link = &(*link)->next;
  *link = item;
  dispatch();
  pthread_mutex_unlock(&lock);
}

int uv__post(struct uv__task* task, enum uv__work_kind kind) {
  pthread_rwlock_rdlock(&gate);
  int err = is_shut ? UV_EINVAL : 0;
  if (err == 0)
    accept_task(task, kind == UV__WORK_SLOW_IO);
  pthread_rwlock_unlock(&gate);
  return err;
}

void uv__threadpool_cleanup(void) {
  pthread_rwlock_wrlock(&gate);
  bool was_shut = is_shut;
  is_shut = true;
  pthread_rwlock_unlock(&gate);
  if (was_shut)
    return;

  pthread_mutex_lock(&lock);
  draining = true;
  unsigned to_join = spawned;
  for (struct worker* w = idle; w != NULL; w = w->next_idle)
    pthread_cond_signal(&w->bell);
  pthread_mutex_unlock(&lock);
  for (unsigned i = 0; i < to_join; i++)
    pthread_join(workers[i].thread, NULL);
  free(workers);
}
