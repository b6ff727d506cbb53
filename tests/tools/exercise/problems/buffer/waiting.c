/* 两个消费者在空的缓冲区上等；然后，两个生产者在满的缓冲区上等。 */
#include <buffer.h>
#include <program.h>

static struct buffer* buffer;
static atomic_int returned;

static void* consumer(void* unused) {
  int item;
  check(buffer_get(buffer, &item), "没有关闭，buffer_get 就返回 true");
  returned++;
  return unused;
}

static void* producer(void* unused) {
  check(buffer_put(buffer, 7), "没有关闭，buffer_put 就返回 true");
  returned++;
  return unused;
}

static void wait_while_empty(void) {
  pthread_t first = spawn(consumer, NULL), second = spawn(consumer, NULL);
  wait_until_quiet();
  check(returned == 0, "缓冲区是空的，buffer_get 就要等");
  buffer_put(buffer, 1);
  buffer_put(buffer, 2);
  join(first);
  join(second);
}

static void wait_while_full(void) {
  int item;
  buffer_put(buffer, 3);
  buffer_put(buffer, 4);
  returned = 0;
  pthread_t first = spawn(producer, NULL), second = spawn(producer, NULL);
  wait_until_quiet();
  check(returned == 0, "缓冲区满了，buffer_put 就要等");
  check(buffer_get(buffer, &item) && item == 3, "先放入的先取出");
  check(buffer_get(buffer, &item) && item == 4, "先放入的先取出");
  join(first);
  join(second);
}

int main(void) {
  buffer = buffer_create(2);
  wait_while_empty();
  wait_while_full();
  buffer_destroy(buffer);
  return 0;
}
