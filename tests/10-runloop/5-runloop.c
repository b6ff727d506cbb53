/* 第 10 阶段的承诺：消息循环。 */
#include <sched.h>

#include <process.h>
#include <request.h>
#include <runloops.h>
#include <timer_story.h>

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
