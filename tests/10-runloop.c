/* 第 10 阶段的承诺：堆、定时器、uv_stop 和 uv_walk、消息循环、迁移。 */
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <heap.h>
#include <job.h>
#include <process.h>
#include <queue.h>
#include <request.h>
#include <runner.h>
#include <spies.h>
#include <uv/client.h>

/* ---- 堆 ---- */

struct item {
  HEAP_NODE node;
  int key;
  bool in_heap;
};

static int comparisons;

static bool key_less(const HEAP_NODE* x, const HEAP_NODE* y) {
  comparisons++;
  return container_of(x, struct item, node)->key <
         container_of(y, struct item, node)->key;
}

/* 检查以第 number 号节点为根的子树：完全、有序、父子互指。返回节点数。 */
static size_t check_subtree(const HEAP* heap, const HEAP_NODE* parent,
                            const HEAP_NODE* node, size_t number) {
  assert_int_equal(node != NULL, number <= heap->count);
  if (node == NULL)
    return 0;
  assert_true(container_of(node, struct item, node)->in_heap);
  assert_ptr_equal(node->parent, parent);
  assert_false(parent != NULL && key_less(node, parent));
  return 1 + check_subtree(heap, node, node->child[0], 2 * number) +
         check_subtree(heap, node, node->child[1], 2 * number + 1);
}

/* 在堆里就删除，不在就换一个随机的键插入。 */
static void toggle(HEAP* heap, struct item* item, unsigned* seed) {
  if (item->in_heap) {
    heap_remove(heap, &item->node, key_less);
  } else {
    item->key = rand_r(seed) % 1000;
    heap_insert(heap, &item->node, key_less);
  }
  item->in_heap = !item->in_heap;
}

TEST_EACH(heap_model, 0, 8, "随机插入、删除，堆始终是一棵有序的完全二叉树") {
  static struct item items[1 << 8];
  HEAP heap = {0};
  unsigned seed = 10;
  size_t count = 0;

  for (int step = 0; step < 3000; step++) {
    struct item* item = &items[rand_r(&seed) % (1 << n)];
    toggle(&heap, item, &seed);
    count = item->in_heap ? count + 1 : count - 1;
    assert_int_equal(check_subtree(&heap, NULL, heap.root, 1), count);
  }
}

TEST(heap_cost, "堆的每次操作，比较次数不超过层数的两倍，也不分配内存") {
  enum { LEVELS = 16, SIZE = (1 << LEVELS) - 1 };
  static struct item items[SIZE];
  HEAP heap = {0};
  unsigned seed = 10;
  int before = allocations();

  for (int step = 0; step < 2 * SIZE; step++) {
    comparisons = 0;
    toggle(&heap, &items[step % SIZE], &seed);
    assert_true(comparisons <= 2 * LEVELS);
  }
  assert_null(heap.root);
  assert_int_equal(allocations(), before);
}

/* ---- 定时器：用假时钟，把每次回调记成“名字@时刻” ---- */

enum { EPOCH = 5000 };

static uv_loop_t loop;
static uv_timer_t a, b, c;
static uv_async_t async;
static char story[256];

static void note(const char* name) {
  size_t used = strlen(story);
  snprintf(story + used, sizeof(story) - used, "%s%s@%lld", used ? " " : "",
           name, (long long)uv_now(&loop) - EPOCH);
}

static void ring(uv_timer_t* timer) {
  note(timer->data);
}

static void note_async(uv_async_t* handle) {
  note(handle->data);
}

static void note_close(uv_handle_t* handle) {
  (void)handle;
  note("closed");
}

static void set_up(void) {
  use_fake_clock(EPOCH);
  assert_ok(uv_loop_init(&loop));
  a.data = "a", b.data = "b", c.data = "c", async.data = "async";
  assert_ok(uv_timer_init(&loop, &a));
  assert_ok(uv_timer_init(&loop, &b));
  assert_ok(uv_timer_init(&loop, &c));
}

/* 准备一个已经收到通知、但不让循环存活的 async 句柄。 */
static void send_async(uv_async_cb callback) {
  assert_ok(uv_async_init(&loop, &async, callback));
  uv_unref((uv_handle_t*)&async);
  assert_ok(uv_async_send(&async));
}

#define assert_story(expected) \
  do { \
    assert_false(uv_run(&loop, UV_RUN_DEFAULT)); \
    assert_string_equal(story, expected); \
  } while (0)

TEST(hrtime, "uv_hrtime 以纳秒计，uv_now 是同一个时钟的毫秒数") {
  uint64_t before = uv_hrtime();
  assert_ok(uv_loop_init(&loop));
  assert_true(before / 1000000 <= uv_now(&loop));
  assert_true(uv_now(&loop) <= uv_hrtime() / 1000000);
  use_fake_clock(1234);
  assert_int_equal(uv_hrtime(), 1234000000);
}

TEST(now_is_cached, "uv_now 对表时才变，定时器从它算起") {
  set_up();
  advance_clock(30);
  assert_int_equal(uv_now(&loop), EPOCH);
  assert_ok(uv_timer_start(&a, ring, 50, 0));
  uv_update_time(&loop);
  assert_int_equal(uv_timer_get_due_in(&a), 20);
  assert_ok(uv_timer_start(&b, ring, 50, 0));
  assert_story("a@50 b@80");
  assert_int_equal(uv_timer_get_due_in(&a), 0);
}

TEST(timer_order, "先到期的先回调，同时到期的按启动次序；不用线程池") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 20, 0));
  assert_ok(uv_timer_start(&b, ring, 20, 0));
  assert_ok(uv_timer_start(&c, ring, 10, 0));
  assert_ok(uv_timer_start(&a, ring, 20, 0));
  assert_story("c@10 b@20 a@20");
  assert_int_equal(a.type, UV_TIMER);
  assert_int_equal(count_workers(), 0);
}

TEST(timer_bad_calls, "没有回调、没启动过、已经关闭，都是 UV_EINVAL") {
  set_up();
  assert_int_equal(uv_timer_again(&a), UV_EINVAL);
  assert_ok(uv_timer_stop(&a));
  assert_ok(uv_timer_start(&a, ring, 10, 0));
  assert_int_equal(uv_timer_start(&a, NULL, 99, 0), UV_EINVAL);
  uv_close((uv_handle_t*)&b, NULL);
  assert_int_equal(uv_timer_start(&b, ring, 5, 0), UV_EINVAL);
  assert_story("a@10");
}

static void ring_and_slow_down(uv_timer_t* timer) {
  ring(timer);
  uv_timer_set_repeat(timer, uv_timer_get_repeat(timer) == 10 ? 100 : 0);
}

TEST(timer_repeat, "重复的定时器在回调之前已经排好下一次，改间隔要晚一次生效") {
  set_up();
  assert_ok(uv_timer_start(&a, ring_and_slow_down, 5, 10));
  assert_story("a@5 a@15 a@115");
}

TEST(timer_no_catch_up, "重复的定时器迟到了，错过的次数不补") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 10, 10));
  advance_clock(95);
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_string_equal(story, "a@95 a@105");
}

TEST(timer_again, "uv_timer_again 让重复的定时器重新计时，不动不重复的") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 10, 30));
  assert_ok(uv_timer_start(&b, ring, 10, 0));
  assert_ok(uv_timer_again(&a));
  assert_ok(uv_timer_again(&b));
  uv_timer_set_repeat(&a, 0);
  assert_story("b@10 a@30");
}

TEST(timer_far_away, "很远的期限不会溢出，也不会提前到期") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, UINT64_MAX, 0));
  assert_int_equal(uv_timer_get_due_in(&a), UINT64_MAX - EPOCH);
  uv_unref((uv_handle_t*)&a);
  assert_ok(uv_timer_start(&b, ring, 3ULL * INT_MAX, 0));
  assert_true(uv_is_active((uv_handle_t*)&b));
  assert_false(uv_run(&loop, UV_RUN_ONCE));
  assert_string_equal(story, "b@6442450941");
}

static void stop_b_and_delay_c(uv_timer_t* timer) {
  ring(timer);
  assert_ok(uv_timer_stop(&b));
  assert_ok(uv_timer_start(&c, ring, 5, 0));
}

TEST(timer_stop_in_batch, "回调能停下或推迟同一批到期的定时器") {
  set_up();
  assert_ok(uv_timer_start(&a, stop_b_and_delay_c, 10, 0));
  assert_ok(uv_timer_start(&b, ring, 10, 10));
  assert_ok(uv_timer_start(&c, ring, 10, 0));
  assert_story("a@10 c@15");
}

static void free_handle(uv_handle_t* handle) {
  note_close(handle);
  free(handle);
}

static void close_self_and_b(uv_timer_t* timer) {
  uv_close((uv_handle_t*)timer, free_handle);
  uv_close((uv_handle_t*)&b, note_close);
}

TEST(timer_close_in_batch, "回调能关闭自己和同一批的定时器，它们不再回调") {
  uv_timer_t* timer = malloc(sizeof(*timer));
  set_up();
  assert_ok(uv_timer_init(&loop, timer));
  assert_ok(uv_timer_start(timer, close_self_and_b, 10, 1));
  assert_ok(uv_timer_start(&b, ring, 10, 0));
  assert_ok(uv_timer_start(&c, ring, 50, 0));
  assert_story("closed@10 closed@10 c@50");
}

static void restart_twice(uv_timer_t* timer) {
  static int calls;
  ring(timer);
  if (++calls <= 2)
    assert_ok(uv_timer_start(timer, restart_twice, 0, 0));
}

TEST(timer_zero_restart, "回调里启动的零延时定时器留到下一轮，饿不死别的回调") {
  set_up();
  send_async(note_async);
  assert_ok(uv_timer_start(&a, restart_twice, 0, 0));
  assert_story("a@0 async@0 a@0 a@0");
}

TEST_EACH(phase_order, UV_RUN_DEFAULT, UV_RUN_NOWAIT,
          "一轮的次序是 async、关闭、定时器；UV_RUN_DEFAULT 先多跑一遍定时器") {
  set_up();
  send_async(note_async);
  uv_close((uv_handle_t*)&b, note_close);
  assert_ok(uv_timer_start(&a, ring, 0, 0));
  assert_false(uv_run(&loop, n));
  assert_string_equal(story, n == UV_RUN_DEFAULT ? "a@0 async@0 closed@0"
                                                 : "async@0 closed@0 a@0");
}

TEST(timer_modes, "UV_RUN_NOWAIT 不等定时器，UV_RUN_ONCE 一觉睡到最早的那个") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 200, 0));
  assert_ok(uv_timer_start(&b, ring, 300, 0));
  assert_true(uv_run(&loop, UV_RUN_NOWAIT));
  assert_int_equal(uv_now(&loop), EPOCH);
  assert_true(uv_run(&loop, UV_RUN_ONCE));
  assert_string_equal(story, "a@200");
  assert_true(spy_epoll_wait.calls <= 2);
}

TEST(timer_unref, "不被引用的定时器照常到期，但循环不等它") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 10, 10));
  uv_unref((uv_handle_t*)&a);
  assert_ok(uv_timer_start(&b, ring, 25, 0));
  assert_story("a@10 a@20 b@25");
  assert_int_equal(uv_loop_close(&loop), UV_EBUSY);
}

static void ring_slowly(uv_timer_t* timer) {
  ring(timer);
  advance_clock(60);
}

TEST(timer_after_slow_callback, "回调花掉的时间，从接下来的睡眠里扣除") {
  set_up();
  assert_ok(uv_timer_start(&a, ring_slowly, 10, 0));
  assert_ok(uv_timer_start(&b, ring, 100, 0));
  assert_story("a@10 b@100");
}

static void wake_after_7ms(void) {
  if (spy_epoll_wait.calls > 0)
    return;
  advance_clock(7);
  assert_ok(uv_async_send(&async));
}

TEST(timer_wake_early, "中途被唤醒，回调看到的是醒来的时刻，定时器照旧") {
  set_up();
  assert_ok(uv_async_init(&loop, &async, note_async));
  uv_unref((uv_handle_t*)&async);
  assert_ok(uv_timer_start(&a, ring, 20, 0));
  spy_epoll_wait.before = wake_after_7ms;
  assert_story("async@7 a@20");
}

static void interrupt_three_times(void) {
  if (spy_epoll_wait.calls < 3)
    advance_clock(21);
  else
    fail_after(&spy_epoll_wait, 0, 0);
}

TEST(timer_signals, "UV_RUN_ONCE 被信号打断，仍然不早不晚地等到期限") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 200, 0));
  fail_after(&spy_epoll_wait, 0, EINTR);
  spy_epoll_wait.before = interrupt_three_times;
  assert_false(uv_run(&loop, UV_RUN_ONCE));
  assert_string_equal(story, "a@200");
}

static void adopt_and_ring(void) {
  assert_ok(uv_loop_fork(&loop));
  assert_ok(uv_timer_start(&c, ring, 15, 0));
  assert_story("a@10 c@15 b@20");
}

TEST(timer_after_fork, "fork 之前启动的定时器，在父子进程里各自照常到期") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 10, 0));
  assert_ok(uv_timer_start(&b, ring, 20, 0));
  assert_ok(in_child(adopt_and_ring));
  assert_story("a@10 b@20");
}

/* ---- 定时器的模型：一个数组，每次从头到尾找最早的 ---- */

static struct modelled {
  uv_timer_t timer;
  bool armed;
  uint64_t due, repeat, order;
} models[200];
static unsigned model_seed;
static int model_rings;

static void arm(struct modelled* model, uint64_t timeout) {
  static uint64_t next_order;
  model->armed = true;
  model->due = uv_now(&loop) + timeout;
  model->order = next_order++;
}

static struct modelled* model_earliest(void) {
  struct modelled* best = NULL;
  for (struct modelled* m = models; m < models + COUNT(models); m++)
    if (m->armed && (best == NULL || m->due < best->due ||
                     (m->due == best->due && m->order < best->order)))
      best = m;
  return best;
}

static void check_ring(uv_timer_t* timer);

static void change_random_timer(void) {
  struct modelled* model = &models[rand_r(&model_seed) % COUNT(models)];
  uint64_t timeout = rand_r(&model_seed) % 30;

  if (rand_r(&model_seed) % 3 == 0) {
    assert_ok(uv_timer_stop(&model->timer));
    model->armed = false;
    return;
  }
  model->repeat = rand_r(&model_seed) % 4 == 0 ? 1 + timeout / 2 : 0;
  assert_ok(uv_timer_start(&model->timer, check_ring, timeout, model->repeat));
  arm(model, timeout);
}

static void check_ring(uv_timer_t* timer) {
  struct modelled* model = (struct modelled*)timer;

  assert_ptr_equal(model, model_earliest());
  assert_int_equal(model->due, uv_now(&loop));
  model->armed = false;
  if (model->repeat != 0)
    arm(model, model->repeat);
  model_rings++;
  change_random_timer();
}

TEST_EACH(timer_model, 1, 3, "随机启动、停止、重复，每次回调都与模型一致") {
  set_up();
  model_seed = n;
  for (int i = 0; i < COUNT(models); i++)
    assert_ok(uv_timer_init(&loop, &models[i].timer));

  int before = allocations();
  while (model_rings < 5000) {
    for (int i = 0; i < 10; i++)
      change_random_timer();
    int alive = uv_run(&loop, UV_RUN_ONCE);
    assert_int_equal(alive, model_earliest() != NULL);
  }
  assert_int_equal(allocations(), before);
}

/* ---- uv_stop 和 uv_walk ---- */

static void ring_and_stop(uv_timer_t* timer) {
  ring(timer);
  uv_stop(&loop);
}

TEST_EACH(stop_in_timer, 0, 1, "uv_stop 让这一批做完再返回，之后还能接着运行") {
  set_up();
  assert_ok(uv_timer_start(&a, ring_and_stop, n, 0));
  assert_ok(uv_timer_start(&b, ring, n, 0));
  assert_ok(uv_timer_start(&c, ring, 50, 0));
  assert_true(uv_run(&loop, UV_RUN_DEFAULT));
  assert_string_equal(story, n == 0 ? "a@0 b@0" : "a@1 b@1");
  story[0] = '\0';
  assert_story("c@50");
}

TEST(stop_in_last_timer,
     "uv_stop 之后，uv_run 的返回值仍然如实说明循环是否存活") {
  set_up();
  assert_ok(uv_timer_start(&a, ring_and_stop, 0, 0));
  assert_false(uv_run(&loop, UV_RUN_DEFAULT));
  assert_string_equal(story, "a@0");
}

TEST(stop_before_run, "事先调用 uv_stop，下一次 uv_run 什么也不做") {
  set_up();
  assert_ok(uv_timer_start(&a, ring, 0, 0));
  uv_stop(&loop);
  assert_true(uv_run(&loop, UV_RUN_DEFAULT));
  assert_string_equal(story, "");
  assert_story("a@0");
}

static void record_and_stop(uv_work_t* req, int status) {
  record_callback(req, status);
  uv_stop(&loop);
}

TEST(stop_in_delivery, "在请求的回调里 uv_stop，同一批的请求照常交付") {
  static struct request first, second;
  set_pool_size(1);
  assert_ok(uv_loop_init(&loop));
  assert_ok(uv_async_init(&loop, &async, NULL));
  assert_ok(uv_queue_work(&loop, &first.req, record_work, record_and_stop));
  assert_ok(queue(&loop, &second));
  await_earlier_requests();
  assert_true(uv_run(&loop, UV_RUN_DEFAULT));
  assert_int_equal(second.callbacks, 1);
}

TEST(handle_state, "uv_is_active 和 uv_is_closing 跟着句柄的一生变化") {
  uv_handle_t* timer = (uv_handle_t*)&a;
  set_up();
  send_async(NULL);
  assert_true(uv_is_active((uv_handle_t*)&async));
  assert_false(uv_is_active(timer));
  assert_ok(uv_timer_start(&a, ring, 1, 0));
  assert_true(uv_is_active(timer));
  assert_story("a@1");
  assert_false(uv_is_active(timer) || uv_is_closing(timer));

  assert_ok(uv_timer_start(&a, ring, 1, 0));
  uv_close(timer, NULL);
  assert_true(!uv_is_active(timer) && uv_is_closing(timer));
  assert_story("a@1");
  assert_true(uv_is_closing(timer));
}

static void visit(uv_handle_t* handle, void* arg) {
  assert_ptr_equal(arg, &loop);
  note(handle->data);
}

static void visit_and_meddle(uv_handle_t* handle, void* arg) {
  visit(handle, arg);
  if (handle == (uv_handle_t*)&a) {
    uv_close((uv_handle_t*)&c, NULL);
    send_async(NULL);
  }
  if (!uv_is_closing(handle))
    uv_close(handle, NULL);
}

TEST(walk, "uv_walk 把已有的句柄各访问一次，正在关闭的也算，wq_async 不算") {
  set_up();
  uv_close((uv_handle_t*)&b, NULL);
  uv_walk(&loop, visit_and_meddle, &loop);
  assert_story("a@0 b@0 c@0");
  uv_walk(&loop, visit_and_meddle, &loop);
  assert_story("a@0 b@0 c@0 async@0");
  assert_ok(uv_loop_close(&loop));
}

static void walk_on_close(uv_handle_t* handle) {
  uv_walk(handle->loop, visit, &loop);
}

TEST(walk_in_close, "关闭回调里的 uv_walk 看不到自己，看得到还没轮到的句柄") {
  set_up();
  uv_close((uv_handle_t*)&a, NULL);
  uv_close((uv_handle_t*)&b, walk_on_close);
  assert_story("a@0 c@0");
}

/* ---- 消息循环 ---- */

static uvx_runloop_t runloops[3];
static uvx_runloop_t *const here = &runloops[0], *const there = &runloops[1];
static uv_sem_t arrived, gate;

static void start_runloops(void) {
  assert_ok(uv_sem_init(&arrived, 0));
  assert_ok(uv_sem_init(&gate, 0));
  for (int i = 0; i < COUNT(runloops); i++)
    assert_ok(uvx_runloop_start(&runloops[i]));
}

static void stop_runloops(void) {
  for (int i = 0; i < COUNT(runloops); i++)
    uvx_runloop_stop(&runloops[i]);
  for (int i = 0; i < COUNT(runloops); i++)
    assert_ok(uvx_runloop_join(&runloops[i]));
  for (int i = 0; i < COUNT(runloops); i++)
    uvx_runloop_destroy(&runloops[i]);
}

#define assert_on(runloop) \
  assert_true(pthread_equal(pthread_self(), (runloop)->thread))

static void stop_at_gate(uvx_message_t* message) {
  (void)message;
  uv_sem_post(&arrived);
  uv_sem_wait(&gate);
}

/* 占住循环线程，直到 gate 放行。 */
static void hold(uvx_runloop_t* runloop) {
  static uvx_message_t message;
  assert_ok(uvx_post(runloop, &message, stop_at_gate));
  uv_sem_wait(&arrived);
}

static void spell(uvx_message_t* message) {
  size_t used = strlen(story);
  assert_on(here);
  snprintf(story + used, sizeof(story) - used, "%s", (char*)message->data);
}

static uvx_message_t mail[] = {
    {.data = "a"}, {.data = "b"}, {.data = "c"}, {.data = "d"}};

TEST(post_order, "消息在循环线程里按次序执行，投到开头的插队；不分配内存") {
  start_runloops();
  hold(here);
  int before = allocations();
  assert_ok(uvx_post_front(here, &mail[0], spell));
  assert_ok(uvx_post(here, &mail[1], spell));
  assert_ok(uvx_post_front(here, &mail[2], spell));
  assert_int_equal(uvx_post(here, &mail[3], NULL), UV_EINVAL);
  assert_ok(uvx_post(here, &mail[3], spell));
  assert_int_equal(allocations(), before);
  uv_sem_post(&gate);
  stop_runloops();
  assert_string_equal(story, "cabd");
}

static void cut_in_and_stop(uvx_message_t* message) {
  spell(message);
  assert_ok(uvx_post_front(here, &mail[2], spell));
  uvx_runloop_stop(here);
  uv_stop(&here->loop);
  uv_sem_post(&arrived);
}

TEST(post_front_in_batch, "插队也能插到正在执行的这一批前面，被挤掉的不会丢") {
  start_runloops();
  hold(here);
  assert_ok(uvx_post(here, &mail[0], cut_in_and_stop));
  assert_ok(uvx_post(here, &mail[1], spell));
  uv_sem_post(&gate);
  uv_sem_wait(&arrived);
  stop_runloops();
  assert_string_equal(story, "acb");
}

TEST(stop_drains, "开始停止后拒绝新消息，已经接受的都执行") {
  start_runloops();
  hold(here);
  assert_ok(uvx_post(here, &mail[0], spell));
  uvx_runloop_stop(here);
  assert_int_equal(uvx_post(here, &mail[1], spell), UV_ESHUTDOWN);
  assert_int_equal(uvx_post_front(here, &mail[1], spell), UV_ESHUTDOWN);
  uv_sem_post(&gate);
  assert_ok(uvx_runloop_join(here));
  assert_string_equal(story, "a");

  uvx_runloop_stop(here);
  assert_int_equal(uvx_post(here, &mail[1], spell), UV_ESHUTDOWN);
}

static void announce(uv_timer_t* timer) {
  (void)timer;
  uv_sem_post(&arrived);
}

static void post_again(uvx_message_t* message) {
  uvx_post(here, message, post_again);
}

static void start_timer_and_flood(uvx_message_t* message) {
  assert_ok(uv_timer_init(&here->loop, &a));
  assert_ok(uv_timer_start(&a, announce, 0, 0));
  post_again(message);
}

TEST(flood_spares_timers, "不停给自己投递的消息，饿不死定时器，也挡不住停止") {
  start_runloops();
  assert_ok(uvx_post(here, &mail[0], start_timer_and_flood));
  uv_sem_wait(&arrived);
  stop_runloops();
  assert_true(uv_is_closing((uv_handle_t*)&a));
}

static void leave_things_behind(uvx_message_t* message) {
  assert_ok(queue(&here->loop, message->data));
  assert_ok(uv_timer_init(&here->loop, &a));
  assert_ok(uv_timer_start(&a, announce, UINT64_MAX, 0));
  uv_unref((uv_handle_t*)&a);
}

TEST(stop_waits, "停止时等在途的请求，关掉不值得等的句柄，不留下描述符") {
  static struct request request;
  uvx_message_t message = {.data = &request};
  int before = count_descriptors();

  start_runloops();
  assert_ok(uvx_post(here, &message, leave_things_behind));
  stop_runloops();
  assert_int_equal(request.callbacks, 1);
  assert_int_equal(count_descriptors(), before);
}

TEST_EACH(start_fails, 0, 1, "消息循环启动失败，返回原因，不留下描述符") {
  int before = count_descriptors();
  int error = n == 0 ? EMFILE : EAGAIN;

  fail_after(n == 0 ? &spy_epoll_create1 : &spy_pthread_create, 0, error);
  assert_int_equal(uvx_runloop_start(here), -error);
  assert_int_equal(count_descriptors(), before);
}

static struct poster {
  uv_thread_t thread;
  uvx_message_t messages[5000];
  int accepted, executed;
} posters[3];

static void check_sequence(uvx_message_t* message) {
  struct poster* poster = message->data;
  assert_ptr_equal(message, &poster->messages[poster->executed++]);
  if (poster->executed == COUNT(poster->messages) / 2)
    uvx_runloop_stop(here);
}

static void post_until_refused(void* arg) {
  struct poster* poster = arg;
  for (int i = 0; i < COUNT(poster->messages); i++) {
    poster->messages[i].data = poster;
    if (uvx_post(here, &poster->messages[i], check_sequence) != 0)
      return;
    poster->accepted++;
    if (i % 64 == 0)
      sched_yield();
  }
}

TEST_EACH(post_races_stop, 1, 5, "投递和停止赛跑，接受的消息都按序执行一次") {
  start_runloops();
  for (struct poster* p = posters; p < posters + COUNT(posters); p++)
    assert_ok(uv_thread_create(&p->thread, post_until_refused, p));
  for (struct poster* p = posters; p < posters + COUNT(posters); p++)
    assert_ok(uv_thread_join(&p->thread));
  stop_runloops();
  for (struct poster* p = posters; p < posters + COUNT(posters); p++)
    assert_int_equal(p->executed, p->accepted);
}

/* ---- 客户 ---- */

static const uint64_t NEVER = UINT64_MAX;
static uvx_client_t client;
static struct job holder;
static int runs;

/* 一种回调的经历。 */
static struct outcome {
  int calls, status;
  uvx_runloop_t* where;
} done, moved;

static void record(struct outcome* outcome, int status) {
  assert_on(client.home);
  *outcome = (struct outcome){outcome->calls + 1, status, client.home};
}

static void count_run(uvx_client_t* self) {
  (void)self;
  runs++;
}

static void run_at_gate(uvx_client_t* self) {
  count_run(self);
  holder.task.run(&holder.task);
}

static void on_done(uvx_client_t* self, int status) {
  (void)self;
  record(&done, status);
  uv_sem_post(&arrived);
}

static void on_moved(uvx_client_t* self, int status) {
  (void)self;
  assert_int_equal(done.calls, 0);
  record(&moved, status);
  uv_sem_post(&arrived);
}

#define assert_once(outcome, place, expected) \
  do { \
    assert_int_equal((outcome).calls, 1); \
    assert_ptr_equal((outcome).where, place); \
    assert_int_equal((outcome).status, expected); \
  } while (0)

struct errand {
  uvx_message_t message;
  void (*step)(void);
  uv_sem_t finished;
};

static void run_errand(uvx_message_t* message) {
  struct errand* errand = (struct errand*)message;
  errand->step();
  uv_sem_post(&errand->finished);
}

/* 在 runloop 的线程里执行 step，等它做完。 */
static void run_on(uvx_runloop_t* runloop, void (*step)(void)) {
  struct errand errand = {.step = step};

  assert_ok(uv_sem_init(&errand.finished, 0));
  assert_ok(uvx_post(runloop, &errand.message, run_errand));
  uv_sem_wait(&errand.finished);
  uv_sem_destroy(&errand.finished);
}

static void init_client(void) {
  uvx_client_init(here, &client);
}

/* 只用一个工作线程。blocked 为真就占住它，此后的调用都停在排队中。 */
static void set_up_client(bool blocked) {
  set_pool_size(1);
  if (blocked)
    occupy(&holder, 1);
  start_runloops();
  run_on(here, init_client);
}

static void await_callbacks(int count) {
  while (count-- > 0)
    uv_sem_wait(&arrived);
}

static void call_patiently(void) {
  assert_ok(uvx_client_call(&client, count_run, on_done, NEVER));
}

static void call_hastily(void) {
  assert_ok(uvx_client_call(&client, count_run, on_done, 1));
}

static void call_and_overrun(void) {
  gated(&holder);
  assert_ok(uvx_client_call(&client, run_at_gate, on_done, 0));
  await_start(&holder);
}

static void migrate(void) {
  assert_ok(uvx_client_migrate(&client, there, on_moved));
}

static void do_nothing(void) {
}

TEST(call_in_time, "期限之内的调用照常完成，定时器随之停下") {
  set_up_client(false);
  run_on(here, call_patiently);
  stop_runloops();
  assert_once(done, here, 0);
  assert_int_equal(runs, 1);
}

TEST(call_times_out, "到了期限还在排队的调用不再执行，得到 UV_ETIMEDOUT") {
  set_up_client(true);
  run_on(here, call_hastily);
  stop_runloops();
  assert_once(done, here, UV_ETIMEDOUT);
  release(&holder);
  await_earlier_requests();
  assert_int_equal(runs, 0);
}

TEST(call_overruns, "已经开始的调用不受期限影响，做完才回调") {
  set_up_client(false);
  run_on(here, call_and_overrun);
  run_on(here, do_nothing); /* 又转了一轮，定时器已经到期。 */
  assert_int_equal(done.calls, 0);
  release(&holder);
  stop_runloops();
  assert_once(done, here, 0);
}

static void misuse(void) {
  assert_int_equal(uvx_client_call(&client, NULL, on_done, 1), UV_EINVAL);
  assert_int_equal(uvx_client_call(&client, count_run, NULL, 1), UV_EINVAL);
  assert_int_equal(uvx_client_migrate(&client, NULL, on_moved), UV_EINVAL);
  assert_int_equal(uvx_client_migrate(&client, there, NULL), UV_EINVAL);
  call_patiently();
  assert_int_equal(uvx_client_call(&client, count_run, on_done, 1), UV_EBUSY);
  assert_int_equal(uvx_client_close(&client, NULL), UV_EBUSY);
  migrate();
  assert_int_equal(uvx_client_migrate(&client, here, on_moved), UV_EBUSY);
}

static void close_and_misuse(void) {
  assert_ok(uvx_client_close(&client, NULL));
  assert_int_equal(uvx_client_close(&client, NULL), UV_EBUSY);
  assert_int_equal(uvx_client_call(&client, count_run, on_done, 1), UV_EBUSY);
  assert_int_equal(uvx_client_migrate(&client, here, on_moved), UV_EBUSY);
}

TEST(client_bad_calls, "参数不对、时机不对的操作被拒绝，不影响进行中的调用") {
  set_up_client(false);
  run_on(here, misuse);
  await_callbacks(2);
  run_on(there, close_and_misuse);
  stop_runloops();
  assert_once(done, there, 0);
  assert_int_equal(runs, 1);
}

static void call_without_pool(void) {
  fail_after(&spy_pthread_create, 0, EAGAIN);
  assert_int_equal(uvx_client_call(&client, count_run, on_done, 1), UV_EAGAIN);
  assert_ok(uvx_client_close(&client, NULL));
}

TEST(call_refused, "线程池不接受的调用当场返回错误，没有回调") {
  set_up_client(false);
  run_on(here, call_without_pool);
  stop_runloops();
  assert_int_equal(done.calls, 0);
}

static void assert_not_arrived(void) {
  bool taken_over_too_early = moved.calls > 0;
  assert_false(taken_over_too_early);
}

static void refuse_timers(uv_handle_t* handle, void* arg) {
  (void)arg;
  assert_int_not_equal(handle->type, UV_TIMER);
}

static void migrate_and_watch(void) {
  migrate();
  run_on(there, assert_not_arrived);
}

static void look_for_timers(void) {
  uv_walk(&here->loop, refuse_timers, NULL);
}

TEST(migrate_waits_for_close, "旧家把定时器关闭完毕，新家才接手") {
  set_up_client(false);
  run_on(here, migrate_and_watch);
  await_callbacks(1);
  run_on(here, look_for_timers);
  stop_runloops();
  assert_once(moved, there, 0);
}

TEST(migrate_queued, "排队中的调用跟着迁移，不必等工作线程，只执行一次") {
  set_up_client(true);
  run_on(here, call_patiently);
  run_on(here, migrate);
  await_callbacks(1);
  release(&holder);
  stop_runloops();
  assert_once(moved, there, 0);
  assert_once(done, there, 0);
  assert_int_equal(runs, 1);
}

TEST(migrate_running, "执行中的调用做完才迁移，结果在新家报告") {
  set_up_client(false);
  run_on(here, call_and_overrun);
  run_on(here, migrate);
  run_on(here, do_nothing);
  run_on(there, assert_not_arrived);
  release(&holder);
  await_callbacks(2);
  stop_runloops();
  assert_once(done, there, 0);
  assert_int_equal(runs, 1);
}

static uint64_t arrival;

static void call_and_migrate_at_epoch(void) {
  use_fake_clock(EPOCH);
  assert_ok(uvx_client_call(&client, count_run, on_done, 100));
  migrate();
}

static void set_arrival_time(void) {
  use_fake_clock(EPOCH + arrival);
}

static void check_timeout_moment(void) {
  assert_int_equal(uv_now(&there->loop), EPOCH + (arrival > 100 ? 130 : 100));
}

TEST_EACH(migrate_deadline, 0, 1, "期限跟着迁移，路上的时间也算在内") {
  set_up_client(true);
  arrival = n == 0 ? 70 : 130;
  run_on(there, set_arrival_time);
  run_on(here, call_and_migrate_at_epoch);
  await_callbacks(2);
  run_on(there, check_timeout_moment);
  stop_runloops();
  assert_once(done, there, UV_ETIMEDOUT);
}

TEST(migrate_refused, "目的地已经开始停止，客户留在旧家，调用不丢") {
  set_up_client(true);
  uvx_runloop_stop(there);
  run_on(here, call_patiently);
  run_on(here, migrate);
  uvx_runloop_stop(here);
  await_callbacks(1);
  release(&holder);
  stop_runloops();
  assert_once(moved, here, UV_ESHUTDOWN);
  assert_once(done, here, 0);
}

static void call_and_migrate(void) {
  call_patiently();
  migrate();
}

TEST(migrate_then_stop, "目的地接受之后才停止，仍然接手并做完调用") {
  set_up_client(false);
  hold(there);
  run_on(here, call_and_migrate);
  uvx_runloop_stop(here);
  assert_ok(uvx_runloop_join(here));
  uvx_runloop_stop(there);
  uv_sem_post(&gate);
  assert_ok(uvx_runloop_join(there));
  assert_once(moved, there, 0);
  assert_once(done, there, 0);
}

/* ---- 迁移风暴 ---- */

enum { NOMADS = 24, CALLS_EACH = 300 };

/* 一个随机调用、随机迁移的客户。计数器都不加锁：它同一时刻只该属于一个线程。 */
struct nomad {
  uvx_client_t client;
  uvx_message_t birth;
  unsigned seed;
  int calls, successes, timeouts, runs, departures, arrivals;
};

static void wander(struct nomad* nomad);

static void nomad_work(uvx_client_t* self) {
  ((struct nomad*)self)->runs++;
}

static bool is_calling(const struct nomad* nomad) {
  return nomad->calls > nomad->successes + nomad->timeouts;
}

static void nomad_done(uvx_client_t* self, int status) {
  struct nomad* nomad = (struct nomad*)self;

  assert_on(self->home);
  assert_true(is_calling(nomad));
  assert_true(status == 0 || status == UV_ETIMEDOUT);
  ++*(status == 0 ? &nomad->successes : &nomad->timeouts);
  assert_int_equal(nomad->runs, nomad->successes);
  assert_int_equal(nomad->arrivals, nomad->departures);
  wander(nomad);
}

static void nomad_moved(uvx_client_t* self, int status) {
  struct nomad* nomad = (struct nomad*)self;

  assert_on(self->home);
  assert_true(status == 0 || status == UV_ESHUTDOWN);
  assert_int_equal(++nomad->arrivals, nomad->departures);
  wander(nomad);
}

static void nomad_closed(uvx_client_t* self, int status) {
  assert_ok(status);
  free(self);
  uv_sem_post(&arrived);
}

static void wander(struct nomad* nomad) {
  if (!is_calling(nomad) && nomad->calls == CALLS_EACH) {
    assert_ok(uvx_client_close(&nomad->client, nomad_closed));
    return;
  }
  if (!is_calling(nomad) && rand_r(&nomad->seed) % 8 != 0) {
    uint64_t timeout = rand_r(&nomad->seed) % 2 == 0 ? 0 : NEVER;
    assert_ok(uvx_client_call(&nomad->client, nomad_work, nomad_done, timeout));
    if (++nomad->calls == CALLS_EACH * 3 / 4)
      uvx_runloop_stop(there);
  }
  if (!is_calling(nomad) || rand_r(&nomad->seed) % 2 == 0) {
    uvx_runloop_t* next = &runloops[rand_r(&nomad->seed) % COUNT(runloops)];
    nomad->departures++;
    assert_ok(uvx_client_migrate(&nomad->client, next, nomad_moved));
  }
}

static void set_out(uvx_message_t* birth) {
  struct nomad* nomad = birth->data;
  uvx_client_init(here, &nomad->client);
  wander(nomad);
}

TEST_EACH(migration_storm, 1, 2,
          "客户在三个循环间乱搬，中途停掉一个，回调不丢也不重") {
  set_pool_size(n);
  start_runloops();
  for (int i = 0; i < NOMADS; i++) {
    struct nomad* nomad = malloc(sizeof(*nomad));
    *nomad = (struct nomad){.birth.data = nomad, .seed = n * NOMADS + i};
    assert_ok(uvx_post(here, &nomad->birth, set_out));
  }
  await_callbacks(NOMADS);
  stop_runloops();
}
