/* wait_group_wait 一返回，主线程就释放等待组；那两个线程这时也许还在 wait_group_done 里。 */
#include <program.h>
#include <wait_group.h>

static void* worker(void* group) {
  wait_group_done(group);
  return NULL;
}

int main(void) {
  struct wait_group* group = wait_group_create();
  wait_group_add(group, 2);
  pthread_t first = spawn(worker, group), second = spawn(worker, group);
  wait_group_wait(group);
  wait_group_destroy(group);
  join(first);
  join(second);
  return 0;
}
