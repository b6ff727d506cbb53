/* “等待组”的一份答案，想自己写的请先别看。只用 <threads.h>；每归零一次算一轮。 */
#include <stdlib.h>
#include <threads.h>

#include <wait_group.h>

struct wait_group {
  mtx_t mutex;
  cnd_t round_over;
  int count;
  unsigned round;
};

struct wait_group* wait_group_create(void) {
  struct wait_group* g = calloc(1, sizeof(*g));
  mtx_init(&g->mutex, mtx_plain);
  cnd_init(&g->round_over);
  return g;
}

void wait_group_add(struct wait_group* g, int count) {
  mtx_lock(&g->mutex);
  g->count += count;
  mtx_unlock(&g->mutex);
}

void wait_group_done(struct wait_group* g) {
  mtx_lock(&g->mutex);
  if (--g->count == 0) {
    g->round++;
    cnd_broadcast(&g->round_over);
  }
  mtx_unlock(&g->mutex);
}

void wait_group_wait(struct wait_group* g) {
  mtx_lock(&g->mutex);
  unsigned round = g->round;
  while (g->count > 0 && g->round == round)
    cnd_wait(&g->round_over, &g->mutex);
  mtx_unlock(&g->mutex);
}

void wait_group_destroy(struct wait_group* g) {
  free(g);
}
