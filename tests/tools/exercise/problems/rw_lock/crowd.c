/* 两个写者和两个读者同时来。写者把两个数各加一，读者看到的两个数应当相等。 */
#include <program.h>
#include <rw_lock.h>

static struct rw_lock* lock;
static int left, right;

static void* writer(void* unused) {
  rw_lock_begin_write(lock);
  left++;
  right++;
  rw_lock_end_write(lock);
  return unused;
}

static void* reader(void* unused) {
  rw_lock_begin_read(lock);
  check(left == right, "读者看不到写了一半的数据");
  rw_lock_end_read(lock);
  return unused;
}

int main(void) {
  lock = rw_lock_create();
  pthread_t threads[] = {spawn(writer, NULL), spawn(writer, NULL),
                         spawn(reader, NULL)};
  reader(NULL);
  for (int i = 0; i < 3; i++)
    join(threads[i]);
  check(left == 2 && right == 2, "两个写者的改动都还在");
  rw_lock_destroy(lock);
  return 0;
}
