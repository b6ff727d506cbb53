/* 两个写者在等，读者却一个接一个地来：每当有读者拿着锁，就再来一个。 */
#include <rw_lock/guest.h>

static struct guest W1, W2, readers[3];
static int readers_arrived;

static struct guest* reader_inside(void) {
  for (int i = 0; i < readers_arrived; i++)
    if (readers[i].is_inside)
      return &readers[i];
  return NULL;
}

/* 让一个写者写完。轮到它之前，可以先轮到一批读者。 */
static void let_one_write(void) {
  if (reader_inside() != NULL) {
    struct guest* newcomer = &readers[readers_arrived++];
    arrive(newcomer, reader);
    check(!newcomer->is_inside, "还有写者在等，后来的读者就不能加入");
  }
  for (int i = 0; i < readers_arrived - 1; i++)
    if (readers[i].is_inside)
      leave(&readers[i]);
  check(W1.is_inside != W2.is_inside, "这一批读者走了，就轮到一个写者");
  leave(W1.is_inside ? &W1 : &W2);
}

int main(void) {
  lock = rw_lock_create();
  arrive(&readers[readers_arrived++], reader);
  arrive(&W1, writer);
  arrive(&W2, writer);
  let_one_write();
  let_one_write();
  for (struct guest* guest; (guest = reader_inside()) != NULL;)
    leave(guest);
  rw_lock_destroy(lock);
  return 0;
}
