/**
 * @file
 * @brief 场景用来讲述、等待和检查的函数。
 */
#include <explore.h>
#include <model.h>

/** 等到别的线程都走不动。它们做过的事，都发生在此后的检查之前。 */
static void settle(void) {
  static const long never = 0;
  model_step((struct step){"settle", self, &never, .patience = IDLE});
  for (struct thread* t = threads; t < threads + thread_count; t++) {
    clock_join(&self->clock, &t->clock);
    clock_tick(t);
  }
}

/** 开场：执行 prepare，再等别的线程都停下。这一段只走一种交错，经过里用 text 带过。 */
void explore_prologue(void (*prepare)(void), const char* text) {
  scheduler_set_scripted(true);
  prepare();
  ENTER();
  settle();
  scheduler_set_scripted(false);
  trace_thread(self, "prologue", NULL, 0, text);
}

/** 等到别的线程都走不动。 */
void explore_settle(void) {
  ENTER();
  settle();
}

/** 在经过里添一句话。不影响执行。 */
void explore_say(const char* text, const void* object) {
  ENTER();
  trace_thread(self, "say", object, 0, text);
}

/** 宣布一件事发生了。 */
void explore_announce(struct milestone* milestone, const char* text) {
  ENTER();
  trace_thread(self, "intent", milestone, 0, text);
  model_step(STEP("announce", milestone));
  shadow_of(milestone)->value = true;
  shadow_release(shadow_of(milestone));
  trace_thread(self, "say", milestone, 0, text);
}

/** 等一件事发生。 */
void explore_await(struct milestone* milestone, const char* text) {
  ENTER();
  struct cell* cell = shadow_of(milestone);
  trace_thread(self, "label", milestone, 0, text);
  model_step((struct step){"await", milestone, .until = &cell->value});
  shadow_acquire(cell);
  trace("await", milestone, 0);
}

/** 检查一件应当成立的事。 */
void explore_check(bool holds, const char* promise, const void* object) {
  ENTER();
  if (!holds)
    fail("assert", object, true, promise);
}

/** 把一个全局变量当作已经释放。场景用全局变量而不用 malloc，对象才有名字。 */
void explore_free(const void* object, size_t size) {
  ENTER();
  model_release(object, size);
}

/** 已经给自己起了名字的线程数。 */
int explore_named_threads(void) {
  ENTER();
  model_step(STEP("count", &thread_count));
  return (int)shadow_of(&thread_count)->value;
}
