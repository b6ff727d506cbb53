/* 关闭时，有两个线程正在等：先是两个消费者，再是两个生产者。 */
#include <buffer.h>
#include <program.h>

static struct buffer* buffer;

static void* consumer(void* unused) {
  int item;
  check(!buffer_get(buffer, &item), "关闭又取空之后，buffer_get 返回 false");
  return unused;
}

static void* producer(void* unused) {
  check(!buffer_put(buffer, 7), "关闭之后，buffer_put 返回 false");
  return unused;
}

static void close_on(void* (*sleeper)(void*)) {
  pthread_t first = spawn(sleeper, NULL), second = spawn(sleeper, NULL);
  wait_until_quiet();
  buffer_close(buffer);
  join(first);
  join(second);
}

int main(void) {
  int item;

  buffer = buffer_create(1);
  close_on(consumer);
  producer(NULL);
  consumer(NULL);
  buffer_destroy(buffer);

  buffer = buffer_create(2);
  buffer_put(buffer, 1);
  buffer_put(buffer, 2);
  close_on(producer);
  buffer_close(buffer);
  check(buffer_get(buffer, &item) && item == 1, "关闭之前放入的，照样能取出");
  producer(NULL);
  check(buffer_get(buffer, &item) && item == 2, "关闭之前放入的，照样能取出");
  consumer(NULL);
  buffer_destroy(buffer);
  return 0;
}
