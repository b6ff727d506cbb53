/**
 * @file
 * @brief 演示：定时器的次序，消息循环的信箱，带着期限搬家的客户。
 *
 * 只用到公开接口和 uvx_ 开头的那一层。
 */
#include <stdio.h>
#include <stdlib.h>

#include <uv/client.h>

static _Thread_local const char* who = "主线程"; /**< 当前线程的称呼 */
static uvx_runloop_t loop_a;                     /**< 消息循环 A */
static uvx_runloop_t loop_b;                     /**< 消息循环 B */
static uv_sem_t entered; /**< 别的线程到了约好的地方 */
static uv_sem_t gate;    /**< 放被占住的线程走 */

/** 调用失败就说明原因并退出。 */
static void must(int err) {
  if (err != 0) {
    fprintf(stderr, "演示无法继续：%s\n", uv_strerror(err));
    exit(1);
  }
}

/** 打印一句话，注明是哪个线程说的。 */
static void say(const char* text) {
  printf("  [%s] %s\n", who, text);
}

/** 打印一件事的结果，注明是哪个线程说的。 */
static void say_result(const char* what, int err) {
  printf("  [%s] %s：%s\n", who, what, err == 0 ? "成功" : uv_err_name(err));
}

/** 占住当前线程，直到有人放行。 */
static void hold(void) {
  uv_sem_post(&entered);
  uv_sem_wait(&gate);
}

/** 报出定时器的名字，再关闭它。 */
static void on_ring(uv_timer_t* timer) {
  say(timer->data);
  uv_close((uv_handle_t*)timer, NULL);
}

/** 第 1 段：定时器按什么次序到期。 */
static void show_timers(uv_loop_t* loop) {
  uv_timer_t timers[] = {{.data = "甲"}, {.data = "乙"}, {.data = "丙"}};
  const uint64_t timeouts[] = {20, 20, 10};

  puts("1. 依次启动定时器甲（20 毫秒）、乙（20 毫秒）、丙（10 毫秒）：");
  for (int i = 0; i < 3; i++) {
    must(uv_timer_init(loop, &timers[i]));
    must(uv_timer_start(&timers[i], on_ring, timeouts[i], 0));
  }
  uv_run(loop, UV_RUN_DEFAULT);
}

/** 给循环线程起名。 */
static void name_thread(uvx_message_t* message) {
  who = message->data;
  uv_sem_post(&entered);
}

/** 启动消息循环，等它的线程有了名字再返回。 */
static void start(uvx_runloop_t* runloop, char* name) {
  uvx_message_t message = {.data = name};

  must(uvx_runloop_start(runloop));
  must(uvx_post(runloop, &message, name_thread));
  uv_sem_wait(&entered);
}

/** 占住循环线程，让后来的消息积在信箱里。 */
static void hold_loop(uvx_message_t* message) {
  (void)message;
  hold();
}

/** 念出消息的内容。 */
static void read_aloud(uvx_message_t* message) {
  say(message->data);
}

/** 第 2 段：插队、拒绝和排空。 */
static void show_mailbox(void) {
  uvx_message_t mail[] = {
      {.data = "一"}, {.data = "二"}, {.data = "加急"}, {.data = "迟到"}};
  uvx_message_t blocker;

  puts("\n2. 趁循环 A 正忙，向它投递：");
  start(&loop_a, "循环 A");
  must(uvx_post(&loop_a, &blocker, hold_loop));
  uv_sem_wait(&entered);
  say_result("“一”投到末尾", uvx_post(&loop_a, &mail[0], read_aloud));
  say_result("“二”投到末尾", uvx_post(&loop_a, &mail[1], read_aloud));
  say_result("“加急”投到开头", uvx_post_front(&loop_a, &mail[2], read_aloud));
  say("uvx_runloop_stop");
  uvx_runloop_stop(&loop_a);
  say_result("“迟到”投到末尾", uvx_post(&loop_a, &mail[3], read_aloud));
  uv_sem_post(&gate);
  must(uvx_runloop_join(&loop_a));
  uvx_runloop_destroy(&loop_a);
}

/** 客户交给线程池的事。 */
static void work(uvx_client_t* client) {
  (void)client;
  who = "工作线程";
  say("执行调用");
}

/** 第三次调用结束，收工。 */
static void after_third_call(uvx_client_t* client, int status) {
  say_result("第三次调用", status);
  must(uvx_client_close(client, NULL));
  uvx_runloop_stop(client->home);
}

/** 没搬成，就在原地再调用一次。 */
static void after_moving_back(uvx_client_t* client, int status) {
  say_result("搬回循环 A", status);
  say("放开工作线程，再调用一次");
  uv_sem_post(&gate);
  must(uvx_client_call(client, work, after_third_call, 60000));
}

/** 第二次调用结束，试着搬回一个已经停止的循环。 */
static void after_second_call(uvx_client_t* client, int status) {
  say_result("第二次调用", status);
  say("让循环 A 停止，再试着搬回去");
  uvx_runloop_stop(&loop_a);
  must(uvx_client_migrate(client, &loop_a, after_moving_back));
}

/** 到了新家。 */
static void after_moving(uvx_client_t* client, int status) {
  (void)client;
  say_result("搬到循环 B", status);
}

/** 第一次调用结束，再调用一次，不等结果就搬家。 */
static void after_first_call(uvx_client_t* client, int status) {
  say_result("第一次调用", status);
  say("再调用一次，期限 50 毫秒，不等结果就搬家");
  must(uvx_client_call(client, work, after_second_call, 50));
  must(uvx_client_migrate(client, &loop_b, after_moving));
}

/** 让客户在循环 A 住下，发起第一次调用。 */
static void begin(uvx_message_t* message) {
  uvx_client_init(&loop_a, message->data);
  say("调用，期限 50 毫秒");
  must(uvx_client_call(message->data, work, after_first_call, 50));
}

/** 占住唯一的工作线程。 */
static void hold_worker(uv_work_t* req) {
  (void)req;
  hold();
}

/** 第 3 段：期限和迁移。 */
static void show_client(uv_loop_t* loop) {
  uvx_client_t client;
  uvx_message_t opening = {.data = &client};
  uv_work_t blocker;

  puts("\n3. 唯一的工作线程被占着。一个客户住在循环 A：");
  must(uv_queue_work(loop, &blocker, hold_worker, NULL));
  uv_sem_wait(&entered);
  start(&loop_a, "循环 A");
  start(&loop_b, "循环 B");
  must(uvx_post(&loop_a, &opening, begin));

  must(uvx_runloop_join(&loop_a));
  must(uvx_runloop_join(&loop_b));
  uvx_runloop_destroy(&loop_a);
  uvx_runloop_destroy(&loop_b);
  uv_run(loop, UV_RUN_DEFAULT);
}

/** 演示的入口。 */
int main(void) {
  uv_loop_t loop = {0};

  setenv("UV_THREADPOOL_SIZE", "1", 1); /* 只有一个线程，才容易占满。 */
  must(uv_sem_init(&entered, 0));
  must(uv_sem_init(&gate, 0));
  must(uv_loop_init(&loop));

  show_timers(&loop);
  show_mailbox();
  show_client(&loop);
  puts("\n三次调用，三次回调；超时的两次都没有执行。");
  return uv_loop_close(&loop) != 0;
}
