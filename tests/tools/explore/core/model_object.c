/**
 * @file
 * @brief 各种同步对象共有的事：初始化、使用和销毁。
 *
 * 它们的状态都放在影子里。对象本身的内存只记“已经销毁”，所以给它重新赋值，它就又能用了。
 */
#include <model.h>

/** 销毁了的对象，开头的 int 是这个数。 */
#define DESTROYED 0x0dead0ff

/** 使用一个同步对象：记下这件事，并检查它没有被释放或销毁。 */
struct cell* object_use(const char* op, const void* object, long value) {
  bool is_destroyed = *(const int*)object == DESTROYED;
  trace(op, object, value);
  if (is_destroyed)
    fail("freed", object, 0, "");
  race_check(object, 1, ATOMIC | WRITE);
  return shadow_of(object);
}

/** 初始化一个同步对象。这是普通的写，不能和别人的使用同时发生。 */
int object_initialize(void* object, long value) {
  struct cell* cell = shadow_of(object);
  model_step(STEP("init", object));
  trace("init", object, value);
  race_check(object, 1, WRITE);
  *(int*)object = 0;
  cell->value = value;
  cell->count = 0;
  return 0;
}

/** 销毁一个同步对象。 */
int object_destroy(void* object) {
  model_step(STEP("destroy", object));
  trace("destroy", object, 1);
  race_check(object, 1, WRITE);
  *(int*)object = DESTROYED;
  return 0;
}
