/* 第 10 阶段的承诺：定时器和模型一致。模型是一个数组，每次从头到尾找最早的。 */
#include <stdlib.h>

#include <timer_story.h>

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
