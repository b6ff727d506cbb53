/* 三个线程来等同一个结果，它们可能比结果早到，也可能晚到。 */
#include <program.h>
#include <wait_group.h>

static struct wait_group* group;
static int result;

static void* waiter(void* unused) {
  wait_group_wait(group);
  check(result == 42, "wait_group_wait 返回时，结果已经写好了");
  return unused;
}

int main(void) {
  pthread_t threads[3];

  group = wait_group_create();
  wait_group_add(group, 1);
  for (int i = 0; i < 3; i++)
    threads[i] = spawn(waiter, NULL);
  result = 42;
  wait_group_done(group);
  for (int i = 0; i < 3; i++)
    join(threads[i]);
  wait_group_destroy(group);
  return 0;
}
