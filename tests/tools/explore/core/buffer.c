/**
 * @file
 * @brief 写缓冲：正在运行的线程已经写下、别人还看不见的值。
 *
 * 每个线程一个，先进先出，和 x86 的一样。什么时候落地，由 model.c 决定。
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <core.h>

/** 把一次写排进写缓冲。调用者保证还有空位。 */
void buffer_push(void* address, size_t size, uint64_t value,
                 const struct clock* released) {
  char text[24];
  snprintf(text, sizeof(text), "%" PRIu64, value);
  trace_watch(address, size);
  trace_thread(self, "buffer", address, (long)size, text);
  self->buffer[self->buffered++] =
      (struct store){address, size, value, *released};
  remember(value);
}

/** 让最早的那次写落地，从此所有线程都看得见它。 */
void buffer_land(void) {
  struct store store = self->buffer[0];
  memmove(self->buffer, self->buffer + 1,
          (size_t)--self->buffered * sizeof(store));
  trace_watch(store.address, store.size);
  trace("land", store.address, (long)store.size);
  memcpy(store.address, &store.value, store.size);
  shadow_of(store.address)->released = store.released;
}

/** 写缓冲里最新的一次落在这段内存里的写；没有就是 NULL。 */
const struct store* buffer_find(const void* address, size_t size) {
  for (int i = self->buffered - 1; i >= 0; i--)
    if ((uintptr_t)self->buffer[i].address - (uintptr_t)address < size)
      return &self->buffer[i];
  return NULL;
}
