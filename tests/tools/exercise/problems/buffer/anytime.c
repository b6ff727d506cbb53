/* 一个生产者放两个，两个消费者取到取不出为止；主线程随时关闭。 */
#include <buffer.h>
#include <program.h>

static struct buffer* buffer;

static void* producer(void* sum) {
  for (int item = 1; item <= 2; item++)
    if (buffer_put(buffer, item))
      *(int*)sum += item;
  return NULL;
}

static void* consumer(void* sum) {
  int item;
  while (buffer_get(buffer, &item))
    *(int*)sum += item;
  return NULL;
}

int main(void) {
  int accepted = 0, got[] = {0, 0};

  buffer = buffer_create(1);
  pthread_t threads[] = {spawn(producer, &accepted), spawn(consumer, &got[0]),
                         spawn(consumer, &got[1])};
  buffer_close(buffer);
  for (int i = 0; i < 3; i++)
    join(threads[i]);
  check(got[0] + got[1] == accepted, "buffer_put 返回了 true 的，都被取出一次");
  buffer_destroy(buffer);
  return 0;
}
