/* 两个线程各算出一个结果，其中一个又找了帮手；主线程等它们做完，再读结果。 */
#include <program.h>
#include <wait_group.h>

static struct wait_group* group;
static int results[3];

static void* worker(void* result) {
  *(int*)result = 1;
  wait_group_done(group);
  return NULL;
}

static void* delegator(void* result) {
  wait_group_add(group, 1);
  pthread_t helper = spawn(worker, &results[2]);
  worker(result);
  join(helper);
  return NULL;
}

int main(void) {
  group = wait_group_create();
  wait_group_add(group, 2);
  pthread_t first = spawn(worker, &results[0]);
  pthread_t second = spawn(delegator, &results[1]);
  wait_group_wait(group);
  check(results[0] + results[1] + results[2] == 3,
        "wait_group_wait 返回时，三个结果都写好了");
  join(first);
  join(second);
  wait_group_destroy(group);
  return 0;
}
