/* 第 10 阶段的承诺：迁移风暴。 */
#include <stdlib.h>

#include <process.h>
#include <runloops.h>
#include <uv/client.h>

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
