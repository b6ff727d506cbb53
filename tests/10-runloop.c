/* 第 10 阶段的承诺：堆、定时器、uv_stop 和 uv_walk。 */
#include <limits.h>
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
