/* “可以关闭的有界缓冲区”的一份答案，想自己写的请先别看。
 * 链表，第 2 章的两个信号量；关闭时各多发一张票，扑空的人把它传下去。 */
#include <stdlib.h>

#include <buffer.h>
#include <uv.h>

struct node {
  struct node* next;
  int item;
};

struct buffer {
  uv_mutex_t mutex;
  uv_sem_t slots, items;
  struct node *head, *tail;
  bool is_closed;
};

struct buffer* buffer_create(int capacity) {
  struct buffer* b = calloc(1, sizeof(*b));
  uv_mutex_init(&b->mutex);
  uv_sem_init(&b->slots, capacity);
  uv_sem_init(&b->items, 0);
  return b;
}

bool buffer_put(struct buffer* b, int item) {
  uv_sem_wait(&b->slots);
  uv_mutex_lock(&b->mutex);
  bool is_open = !b->is_closed;
  if (is_open) {
    struct node* node = calloc(1, sizeof(*node));
    node->item = item;
    *(b->head == NULL ? &b->head : &b->tail->next) = node;
    b->tail = node;
  }
  uv_mutex_unlock(&b->mutex);
  uv_sem_post(is_open ? &b->items : &b->slots);
  return is_open;
}

static struct node* pop(struct buffer* b) {
  struct node* node = b->head;
  if (node != NULL)
    b->head = node->next;
  return node;
}

bool buffer_get(struct buffer* b, int* item) {
  uv_sem_wait(&b->items);
  uv_mutex_lock(&b->mutex);
  struct node* node = pop(b);
  uv_mutex_unlock(&b->mutex);
  uv_sem_post(node != NULL ? &b->slots : &b->items);
  if (node == NULL)
    return false;
  *item = node->item;
  free(node);
  return true;
}

void buffer_close(struct buffer* b) {
  uv_mutex_lock(&b->mutex);
  b->is_closed = true;
  uv_mutex_unlock(&b->mutex);
  uv_sem_post(&b->slots);
  uv_sem_post(&b->items);
}

void buffer_destroy(struct buffer* b) {
  for (struct node* node; (node = pop(b)) != NULL;)
    free(node);
  free(b);
}
