/* 两个生产者各放一个，两个消费者各取一个；缓冲区先是只有一格，再是有两格。 */
#include <buffer.h>
#include <program.h>

static struct buffer* buffer;

static void* producer(void* item) {
  check(buffer_put(buffer, *(int*)item), "没有关闭，buffer_put 就返回 true");
  return NULL;
}

static void* consumer(void* item) {
  check(buffer_get(buffer, item), "没有关闭，buffer_get 就返回 true");
  return NULL;
}

static void trade(int capacity) {
  int put[] = {1, 10}, got[] = {0, 0};

  buffer = buffer_create(capacity);
  pthread_t threads[] = {spawn(consumer, &got[0]), spawn(consumer, &got[1]),
                         spawn(producer, &put[0])};
  producer(&put[1]);
  for (int i = 0; i < 3; i++)
    join(threads[i]);
  check(got[0] + got[1] == 11, "放入的每一个都恰好被取出一次");
  buffer_destroy(buffer);
}

int main(void) {
  trade(1);
  trade(2);
  return 0;
}
