/* “可以关闭的有界缓冲区”的一份答案，想自己写的请先别看。环形数组，两个条件变量。 */
#include <pthread.h>
#include <stdlib.h>

#include <buffer.h>

struct buffer {
  pthread_mutex_t mutex;
  pthread_cond_t not_empty, not_full;
  int capacity, head, count;
  bool is_closed;
  int items[];
};

struct buffer* buffer_create(int capacity) {
  struct buffer* b = calloc(1, sizeof(*b) + capacity * sizeof(int));
  pthread_mutex_init(&b->mutex, NULL);
  pthread_cond_init(&b->not_empty, NULL);
  pthread_cond_init(&b->not_full, NULL);
  b->capacity = capacity;
  return b;
}

bool buffer_put(struct buffer* b, int item) {
  pthread_mutex_lock(&b->mutex);
  while (b->count == b->capacity && !b->is_closed)
    pthread_cond_wait(&b->not_full, &b->mutex);
  bool is_open = !b->is_closed;
  if (is_open) {
    b->items[(b->head + b->count) % b->capacity] = item;
    b->count++;
    pthread_cond_signal(&b->not_empty);
  }
  pthread_mutex_unlock(&b->mutex);
  return is_open;
}

bool buffer_get(struct buffer* b, int* item) {
  pthread_mutex_lock(&b->mutex);
  while (b->count == 0 && !b->is_closed)
    pthread_cond_wait(&b->not_empty, &b->mutex);
  bool has_item = b->count > 0;
  if (has_item) {
    *item = b->items[b->head];
    b->head = (b->head + 1) % b->capacity;
    b->count--;
    pthread_cond_signal(&b->not_full);
  }
  pthread_mutex_unlock(&b->mutex);
  return has_item;
}

void buffer_close(struct buffer* b) {
  pthread_mutex_lock(&b->mutex);
  b->is_closed = true;
  pthread_cond_broadcast(&b->not_empty);
  pthread_cond_broadcast(&b->not_full);
  pthread_mutex_unlock(&b->mutex);
}

void buffer_destroy(struct buffer* b) {
  free(b);
}
