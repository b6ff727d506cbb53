/**
 * @file
 * @brief 记录文件。它以共享的方式映射在内存里，所以进程被杀死，写过的内容也还在。
 *
 * 不留着描述符：程序可能把它关掉，再把同一个号码用在自己的文件上。
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <trace/tracer.h>

/** 文件起初多长。此后每次加倍，但一次不超过 MAX_GROWTH。 */
#define FIRST_SIZE ((uint64_t)8 << 10)

/** 文件一次最多加长这么多。 */
#define MAX_GROWTH ((uint64_t)1 << 20)

/** 加长失败之后，过多少纳秒再试。 */
#define RETRY_AFTER 1000000000

/** 内核的 BTRFS_SUPER_MAGIC。musl 的环境里常常没有内核的头文件。 */
#define BTRFS 0x9123683E

/** 内核的 FS_IOC_SETFLAGS。 */
#define SET_FLAGS _IOW('f', 2, long)

/** 内核的 FS_NOCOW_FL。 */
#define NO_COPY_ON_WRITE 0x00800000

/** 映射在内存里的文件。以下都由记录的锁保护。 */
struct trace_header* trace_file;

/** 它的名字。 */
static char name[64];

/** 它最多多长。 */
static uint64_t limit;

/** 它现在多长。 */
static uint64_t allocated;

/** 上一次加长失败的时刻。 */
static uint64_t failed_at;

/**
 * 先占好磁盘空间再写：往映射里写的时候才发现磁盘满了，得到的是 SIGBUS。返回 errno。
 * 用写零而不用 fallocate，是因为页也一并备好了，此后少了许多缺页。
 * @context 任何线程，持有记录的锁。
 */
static int grow(int fd) {
  uint64_t growth = MIN(MAX(allocated, FIRST_SIZE), MAX_GROWTH);
  growth = MIN(growth, limit - allocated);
  struct rlimit size;
  getrlimit(RLIMIT_FSIZE, &size); /* 超过它，得到的是 SIGXFSZ。 */
  if (allocated + growth > size.rlim_cur)
    return EFBIG;

  static char zeros[MAX_GROWTH];
  ssize_t written = pwrite(fd, zeros, growth, (off_t)allocated);
  if (written != (ssize_t)growth)
    return written < 0 ? errno : ENOSPC;
  allocated += growth;
  return 0;
}

/** Btrfs 改写一页也要另找地方，先占好的空间就不算数了。请它对这个文件原地改写。 */
static void forbid_copy_on_write(int fd) {
  struct statfs system;
  int flags = NO_COPY_ON_WRITE;
  if (fstatfs(fd, &system) == 0 && (uint32_t)system.f_type == BTRFS)
    ioctl(fd, SET_FLAGS, &flags);
}

/**
 * 映射整个文件。映射还在，flock 就还在，读的人由此知道进程还活着。返回 errno。
 * @context 启动线程池的线程，持有记录的锁。
 */
static int map(int fd) {
  struct rlimit space;
  getrlimit(RLIMIT_AS, &space); /* 地址空间有限时，大头要留给程序。 */
  limit = MIN(trace_limit(), MIN(space.rlim_cur, SIZE_MAX) / 16);
  allocated = 0;
  flock(fd, LOCK_EX);
  forbid_copy_on_write(fd);
  int err = grow(fd);
  if (err != 0)
    return err;

  void* file = mmap(NULL, limit, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (file == MAP_FAILED)
    return errno;
  madvise(file, limit, MADV_DONTFORK);
  trace_file = file;
  trace_file->cells = 1;
  return 0;
}

/**
 * 建立本进程的记录文件，返回 errno。名字里有时刻，因为不同容器里的进程号会重复。
 * @context 启动线程池的线程，持有记录的锁。
 */
int trace_file_open(void) {
  snprintf(name, sizeof(name), "%d-%llx.trace", getpid(),
           (unsigned long long)trace_clock(CLOCK_REALTIME));
  int fd = trace_create(name);
  if (fd < 0)
    return errno;
  int err = map(fd);
  close(fd);
  return err;
}

/**
 * 文件能有几格。加不长的时候，就是现有的这些。
 * @context 任何线程，持有记录的锁。
 */
uint32_t trace_file_capacity(void) {
  bool is_stuck = trace_file->error != 0 &&
                  trace_file->cells == allocated / TRACE_CELL_SIZE;
  return (uint32_t)((is_stuck ? allocated : limit) / TRACE_CELL_SIZE);
}

/**
 * 把映射的页交还内核。内容还在文件里，只是不再算作进程的内存。
 * @context 任何线程，持有记录的锁。
 */
void trace_file_let_go(void) {
  int saved = errno;
  madvise(trace_file, allocated, MADV_DONTNEED);
  errno = saved;
}

/**
 * 再加长一些，返回有没有成功。
 * @context 任何线程，持有记录的锁。
 */
static bool try_growing(void) {
  if (trace_file->error != 0 && trace_file->latest - failed_at < RETRY_AFTER)
    return false;
  int saved = errno;
  int fd = trace_reopen(name);
  trace_file->error = (uint32_t)(fd < 0 ? errno : grow(fd));
  if (fd >= 0)
    close(fd);
  errno = saved;
  failed_at = trace_file->latest;
  return trace_file->error == 0;
}

/**
 * 启用文件末尾的一个新格子，返回它的编号；没有了就是 0。
 * @context 任何线程，持有记录的锁。
 */
uint32_t trace_file_extend(void) {
  uint64_t needed = ((uint64_t)trace_file->cells + 1) * TRACE_CELL_SIZE;
  if (needed > limit || (needed > allocated && !try_growing()))
    return 0;
  return trace_file->cells++;
}
