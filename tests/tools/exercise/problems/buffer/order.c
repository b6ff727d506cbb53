/* 只有一个线程：放满，再边取边放，最后取空。旁边还有一个不相干的缓冲区。 */
#include <buffer.h>
#include <program.h>

static void expect_next(struct buffer* buffer, int expected) {
  int item;
  check(buffer_get(buffer, &item), "里面有东西，buffer_get 就返回 true");
  check(item == expected, "先放入的先取出");
}

static void go_round(int capacity) {
  struct buffer* buffer = buffer_create(capacity);
  int next_in = -1, next_out = -1;

  for (int i = 0; i < capacity; i++)
    check(buffer_put(buffer, next_in++), "有空位，buffer_put 就返回 true");
  for (int i = 0; i <= capacity; i++) {
    expect_next(buffer, next_out++);
    buffer_put(buffer, next_in++);
  }
  while (next_out < next_in)
    expect_next(buffer, next_out++);
  buffer_destroy(buffer);
}

int main(void) {
  struct buffer* other = buffer_create(2);
  buffer_put(other, 42);
  buffer_put(other, 43);
  go_round(1);
  go_round(3);
  go_round(300);
  expect_next(other, 42);
  buffer_destroy(other);
  return 0;
}
