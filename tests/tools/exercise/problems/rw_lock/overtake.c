/* 主线程在读，一个写者睡下在等。这时又来一个读者；主线程也是刚放开就又来读。 */
#include <program.h>
#include <rw_lock.h>

static struct rw_lock* lock;
static int version;

static void* writer(void* unused) {
  rw_lock_begin_write(lock);
  version++;
  rw_lock_end_write(lock);
  return unused;
}

static void* reader(void* unused) {
  rw_lock_begin_read(lock);
  check(version == 1, "写者已经在等，后来的读者就要等它写完");
  rw_lock_end_read(lock);
  return unused;
}

int main(void) {
  lock = rw_lock_create();
  rw_lock_begin_read(lock);
  pthread_t first = spawn(writer, NULL);
  wait_until_quiet();
  pthread_t second = spawn(reader, NULL);
  wait_until_quiet();
  rw_lock_end_read(lock);
  reader(NULL);
  join(first);
  join(second);
  rw_lock_destroy(lock);
  return 0;
}
