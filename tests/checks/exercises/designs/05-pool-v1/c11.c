/* “从空文件写一个线程池”的一份答案，想自己写的请先别看。
 *
 * 只用 <threads.h>。两类任务各排一队，轮流取；线程一次建齐；关闭的人等任务做完，再宣布解散。 */
#include <threads.h>

#include <pool.h>
#include <post.h>

static once_flag once = ONCE_FLAG_INIT;
static mtx_t lock;
static cnd_t has_work, all_done;
static QUEUE plain = {&plain, &plain}, slow = {&slow, &slow};
static thrd_t threads[MAX_THREADPOOL_SIZE];
static unsigned size, slow_running, unfinished;
static bool is_slow_turn, closing, dismissed;

static void init(void) {
  mtx_init(&lock, mtx_plain);
  cnd_init(&has_work);
  cnd_init(&all_done);
}

static QUEUE* pick(void) {
  bool can_slow = !QUEUE_EMPTY(&slow) && slow_running < (size + 1) / 2;
  if (can_slow && is_slow_turn)
    return &slow;
  if (!QUEUE_EMPTY(&plain))
    return &plain;
  return can_slow ? &slow : NULL;
}

static void run_first(QUEUE* queue) {
  struct uv__task* task = QUEUE_DATA(queue_pop(queue), struct uv__task, node);
  is_slow_turn = queue == &plain;
  slow_running += queue == &slow;
  mtx_unlock(&lock);
  task->run(task);
  mtx_lock(&lock);
  slow_running -= queue == &slow;
  if (--unfinished == 0)
    cnd_signal(&all_done);
}

static int work(void* unused) {
  (void)unused;
  mtx_lock(&lock);
  while (!dismissed) {
    QUEUE* queue = pick();
    if (queue != NULL)
      run_first(queue);
    else
      cnd_wait(&has_work, &lock);
  }
  mtx_unlock(&lock);
  return 0;
}

static void accept_task(struct uv__task* task, QUEUE* queue) {
  if (size == 0) {
    size = uv__threadpool_size();
    for (unsigned i = 0; i < size; i++)
      thrd_create(&threads[i], work, NULL);
  }
  QUEUE_INSERT_TAIL(queue, &task->node);
  unfinished++;
  cnd_signal(&has_work);
}

int uv__post(struct uv__task* task, enum uv__work_kind kind) {
  call_once(&once, init);
  mtx_lock(&lock);
  int err = closing ? UV_EINVAL : 0;
  if (err == 0)
    accept_task(task, kind == UV__WORK_SLOW_IO ? &slow : &plain);
  mtx_unlock(&lock);
  return err;
}

void uv__threadpool_cleanup(void) {
  call_once(&once, init);
  mtx_lock(&lock);
  unsigned to_join = closing ? 0 : size;
  closing = true;
  while (to_join > 0 && unfinished > 0)
    cnd_wait(&all_done, &lock);
  dismissed = unfinished == 0;
  cnd_broadcast(&has_work);
  mtx_unlock(&lock);
  for (unsigned i = 0; i < to_join; i++)
    thrd_join(threads[i], NULL);
}
