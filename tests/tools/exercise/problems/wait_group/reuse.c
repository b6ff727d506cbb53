/* 计数刚归零，马上又加了上去。第一轮的等待者该走，第二轮的该留下。 */
#include <program.h>
#include <wait_group.h>

static struct wait_group* group;
static atomic_bool early_returned, late_returned;

static void* waiter(void* has_returned) {
  wait_group_wait(group);
  *(atomic_bool*)has_returned = true;
  return NULL;
}

int main(void) {
  group = wait_group_create();
  wait_group_add(group, 1);
  pthread_t early = spawn(waiter, &early_returned);
  wait_until_quiet();

  wait_group_done(group);
  wait_group_add(group, 1);
  pthread_t late = spawn(waiter, &late_returned);
  wait_until_quiet();
  check(!late_returned, "第二轮的计数还不是 0，这一轮的等待者就不返回");
  check(early_returned, "计数归过零，当时在等的就要返回");

  wait_group_done(group);
  join(early);
  join(late);
  wait_group_destroy(group);
  return 0;
}
