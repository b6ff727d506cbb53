/* 读者和写者一个一个地来：谁能进去，谁得等。旁边还有一把不相干的锁。 */
#include <rw_lock/guest.h>

static struct guest R1, R2, R3, W1, W2;

static int readers_inside(void) {
  return R1.is_inside + R2.is_inside + R3.is_inside;
}

static void writer_waits_for_readers(void) {
  arrive(&R1, reader);
  arrive(&R2, reader);
  check(readers_inside() == 2, "几个读者可以同时拿着锁");
  arrive(&W1, writer);
  leave(&R1);
  check(!W1.is_inside, "还有读者拿着锁，写者就要等");
  leave(&R2);
  check(W1.is_inside, "读者都走了，在等的写者就拿到锁");
}

static void writer_waits_for_writer(void) {
  arrive(&W2, writer);
  check(!W2.is_inside, "有写者拿着锁，别的写者就要等");
  leave(&W1);
  check(W2.is_inside, "写者走了，在等的写者就拿到锁");
}

static void readers_wait_for_writer(void) {
  arrive(&R1, reader);
  arrive(&R2, reader);
  arrive(&R3, reader);
  check(readers_inside() == 0, "有写者拿着锁，读者就要等");
  leave(&W2);
  check(readers_inside() == 3, "写者都走了，在等的读者就都拿到锁");
  leave(&R1);
  leave(&R2);
  leave(&R3);
}

int main(void) {
  struct rw_lock* other = rw_lock_create();
  rw_lock_begin_write(other);
  lock = rw_lock_create();
  writer_waits_for_readers();
  writer_waits_for_writer();
  readers_wait_for_writer();
  rw_lock_destroy(lock);
  rw_lock_end_write(other);
  rw_lock_destroy(other);
  return 0;
}
