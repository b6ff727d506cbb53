/* 一个线程在等；主线程一点一点地把计数减到 0。旁边还有一个不相干的等待组。 */
#include <program.h>
#include <wait_group.h>

static struct wait_group* group;
static atomic_bool has_returned;

static void* waiter(void* unused) {
  wait_group_wait(group);
  has_returned = true;
  return unused;
}

static void expect_waiting(void) {
  wait_until_quiet();
  check(!has_returned, "计数还不是 0，wait_group_wait 就不返回");
}

int main(void) {
  struct wait_group* other = wait_group_create();
  wait_group_add(other, 1);
  group = wait_group_create();
  wait_group_wait(group);

  wait_group_add(group, 2);
  pthread_t thread = spawn(waiter, NULL);
  expect_waiting();
  wait_group_done(group);
  wait_group_add(group, 1);
  wait_group_done(group);
  expect_waiting();
  wait_group_done(group);
  join(thread);

  wait_group_wait(group);
  wait_group_destroy(group);
  wait_group_done(other);
  wait_group_destroy(other);
  return 0;
}
