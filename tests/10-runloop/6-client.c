/* 第 10 阶段的承诺：客户的调用、期限和迁移。 */
#include <job.h>
#include <process.h>
#include <request.h>
#include <runloops.h>
#include <timer_story.h>
#include <uv/client.h>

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
