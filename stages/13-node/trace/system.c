/**
 * @file
 * @brief 问内核几件小事。任何线程都可以调用；不分配内存，也不留着描述符。
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <trace/tracer.h>

/** clock 的读数，单位是纳秒。 */
uint64_t trace_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/** 把一个文件的开头读进 text，返回 text。读不了就得到空串。 */
const char* trace_read(const char* path, char* text, size_t size) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
  text[length < 0 ? 0 : length] = '\0';
  if (fd >= 0)
    close(fd);
  return text;
}

/** 读出 *text 开头的整数，再越过它。没有整数就是 0。 */
uint64_t trace_number(const char** text) {
  uint64_t number = 0;
  *text += strspn(*text, " \t");
  for (; **text >= '0' && **text <= '9'; ++*text)
    number = number * 10 + (uint64_t)(**text - '0');
  return number;
}

/** 本线程在内核里的编号。 */
uint32_t trace_thread_id(void) {
  return (uint32_t)syscall(SYS_gettid);
}

/** 本线程在 /proc 里的编号。/proc 属于外层的 PID 名字空间时，它和上面的不同。 */
uint32_t trace_thread_in_proc(void) {
  char link[64] = "";
  int saved = errno;
  ssize_t length = readlink("/proc/thread-self", link, sizeof(link) - 1);
  errno = saved;
  if (length <= 0)
    return trace_thread_id();
  const char* last = strrchr(link, '/') + 1;
  return (uint32_t)trace_number(&last);
}
