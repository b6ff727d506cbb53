/* 主线程自己先等两轮。然后，计数刚归零就又加了上去：上一轮的等待者该走，这一轮的该留下。 */
#include <program.h>
#include <wait_group.h>

static struct wait_group* group;
static atomic_bool early_returned, late_returned;

static void* waiter(void* has_returned) {
  wait_group_wait(group);
  *(atomic_bool*)has_returned = true;
  return NULL;
}

static void* worker(void* unused) {
  wait_group_done(group);
  return unused;
}

static void wait_one_round(void) {
  wait_group_add(group, 1);
  pthread_t thread = spawn(worker, NULL);
  wait_group_wait(group);
  join(thread);
}

static void add_right_after_zero(void) {
  wait_group_add(group, 1);
  pthread_t early = spawn(waiter, &early_returned);
  wait_until_quiet();

  wait_group_done(group);
  wait_group_add(group, 1);
  pthread_t late = spawn(waiter, &late_returned);
  wait_until_quiet();
  check(!late_returned, "这一轮的计数还不是 0，后来的等待者就不返回");
  check(early_returned, "计数归过零，当时在等的就要返回");

  wait_group_done(group);
  join(early);
  join(late);
}

int main(void) {
  group = wait_group_create();
  wait_one_round();
  wait_one_round();
  add_right_after_zero();
  wait_group_destroy(group);
  return 0;
}
