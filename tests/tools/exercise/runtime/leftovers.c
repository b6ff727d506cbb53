/* 评分时链进测试程序：让答案里调试用的睡眠和打印不碍事。 */
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* 一条测试往一个流里最多写这么多字节。死循环里的 printf 不该写满磁盘。 */
enum { MAX_OUTPUT = 64 << 10 };

struct stream {
  int fd;
  size_t written;
};

static pid_t runner;

int brief_sleep(void);
int brief_sleep(void) {
  return sched_yield();
}

/* 直接用系统调用：TSan 会把 write 当作同步，答案里的打印就可能盖住数据竞争。 */
static ssize_t write_capped(void* cookie, const char* data, size_t size) {
  struct stream* stream = cookie;
  if (getpid() != runner && (stream->written += size) > MAX_OUTPUT)
    return (ssize_t)size;
  return syscall(SYS_write, stream->fd, data, size);
}

/* 不缓冲，崩溃之前打印的话才看得到。 */
static FILE* open_capped(struct stream* stream) {
  FILE* file =
      fopencookie(stream, "w", (cookie_io_functions_t){.write = write_capped});
  setvbuf(file, NULL, _IONBF, 0);
  return file;
}

__attribute__((constructor)) static void cap_output(void) {
  static struct stream out = {.fd = STDOUT_FILENO}, err = {.fd = STDERR_FILENO};
  runner = getpid();
  stdout = open_capped(&out);
  stderr = open_capped(&err);
}
