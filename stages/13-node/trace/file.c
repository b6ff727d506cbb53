/**
 * @file
 * @brief 记录文件。它以共享的方式映射在内存里，所以进程被杀死，写过的内容也还在。
 *
 * 不留着描述符：程序可能把它关掉，再把同一个号码用在自己的文件上。
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <trace/tracer.h>

/** 文件每次加长这么多。 */
#define GROWTH ((uint64_t)256 << 10)

/** 每写这么多，就把映射的页交还内核，它们不再算作进程的内存。 */
#define RESIDENT ((uint64_t)4 << 20)

/** 记录所在的目录。载入时就抄下来，程序以后可能清空环境变量。 */
static char folder[PATH_MAX - 64];

/** 本进程的记录文件。 */
static char path[PATH_MAX];

/** 文件最多多长。 */
static uint64_t limit;

/** 文件现在多长。 */
static uint64_t allocated;

/** 现在的时刻。 */
uint64_t trace_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/** 读入 uvpool 命令给的设置。没有设置就返回 false。 */
static bool has_settings(void) {
  const char* place = getenv("UVPOOL_TRACE_FOLDER");
  const char* bytes = getenv("UVPOOL_TRACE_LIMIT");
  if (folder[0] == '\0' && place != NULL && bytes != NULL) {
    snprintf(folder, sizeof(folder), "%s", place);
    limit = strtoull(bytes, NULL, 10);
  }
  return folder[0] != '\0';
}

/** 在目录里给 uvpool 命令留一个记号。 */
void trace_leave_note(const char* name) {
  char note[PATH_MAX];
  int saved = errno;
  if (has_settings() && snprintf(note, sizeof(note), "%s/%s", folder, name) > 0)
    mkdir(note, 0700);
  errno = saved;
}

/**
 * 先占好磁盘空间再写：往映射里写的时候才发现磁盘满了，得到的是 SIGBUS。返回 errno。
 * @context 启动线程池的线程；或者提交请求的线程，持有 libuv 的 mutex。
 */
static int grow(void) {
  struct rlimit size;
  getrlimit(RLIMIT_FSIZE, &size); /* 超过它，得到的是 SIGXFSZ。 */
  if (allocated + GROWTH > MIN(limit, size.rlim_cur))
    return EFBIG;

  int saved = errno;
  int fd = open(path, O_RDWR | O_CLOEXEC);
  int err = fd < 0 ? errno : EINTR;
  while (err == EINTR)
    err = posix_fallocate(fd, (off_t)allocated, GROWTH);
  if (fd >= 0)
    close(fd);
  if (err == 0 && (allocated += GROWTH) % RESIDENT == 0)
    madvise(trace_pool.file, allocated, MADV_DONTNEED);
  errno = saved;
  return err;
}

/** 映射整个文件。映射还在，flock 就还在，读的人由此知道进程还活着。返回 errno。 */
static int map(int fd) {
  struct rlimit space;
  getrlimit(RLIMIT_AS, &space); /* 地址空间有限时，大头要留给程序。 */
  limit = MIN(limit, MIN(space.rlim_cur, SIZE_MAX) / 16);
  allocated = 0;
  int err = grow();
  if (err != 0)
    return err;

  void* file = mmap(NULL, limit, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (file == MAP_FAILED)
    return errno;
  madvise(file, limit, MADV_DONTFORK);
  madvise(file, limit, MADV_RANDOM); /* 不必预读还没写过的页。 */
  flock(fd, LOCK_EX);
  trace_pool.file = file;
  return 0;
}

/** 填写文件头。 */
static void write_header(struct trace_header* header) {
  header->cores = uv_available_parallelism(); /* 第 12 阶段的，算上了配额。 */
  FILE* command = fopen("/proc/self/cmdline", "re");
  if (command != NULL) {
    header->command[fread(header->command, 1, 255, command)] = '\0';
    fclose(command);
  }
  memcpy(header->magic, "uvptrace", sizeof(header->magic));
  header->pid = (uint32_t)getpid();
  header->began = trace_now();
  header->used = sizeof(*header);
  header->version = TRACE_VERSION;
}

/**
 * 建立本进程的记录文件，别人不能读。不成功就说明原因，程序照常运行。
 * @context 启动线程池的线程，不持锁；工作线程还不存在。
 */
bool trace_file_open(void) {
  if (!has_settings())
    return false;
  snprintf(path, sizeof(path), "%s/%d-XXXXXX.trace", folder, getpid());
  int fd = mkostemps(path, strlen(".trace"), O_CLOEXEC);
  int err = fd < 0 ? errno : map(fd);
  if (fd >= 0)
    close(fd);
  if (err == 0)
    write_header(trace_pool.file);
  else
    dprintf(STDERR_FILENO, "uvpool：进程 %d 建不了记录文件（%s），不跟踪它。\n",
            getpid(), strerror(err));
  return err == 0;
}

/**
 * 不再添加记录。半路再接着记，时间线上就会有看不出来的窟窿。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
void trace_file_stop(int error) {
  if (trace_pool.file->stopped != 0)
    return;
  trace_pool.file->error = (uint64_t)error;
  trace_pool.file->stopped = trace_now();
}

/**
 * 添一条记录，返回它的位置。添不了就只计数，返回 0。
 * @context 提交请求的线程，持有 libuv 的 mutex。
 */
uint64_t trace_file_append(const struct trace_record* record,
                           const char* text) {
  struct trace_header* file = trace_pool.file;
  uint64_t position = file->used;
  uint64_t end = position + sizeof(*record) + roundup(record->length, 8);
  int err = end > allocated && file->stopped == 0 ? grow() : 0;
  if (err != 0)
    trace_file_stop(err);
  if (file->stopped != 0) {
    file->dropped++;
    return 0;
  }

  struct trace_record* copy = (struct trace_record*)((char*)file + position);
  *copy = *record;
  if (text != NULL)
    memcpy(copy->text, text, record->length);
  atomic_store_explicit(&file->used, end, memory_order_release);
  return position;
}

/** position 处的记录；那里没有记录就是 NULL。 */
struct trace_record* trace_file_at(uint64_t position) {
  if (position == 0 || position >= trace_pool.file->used)
    return NULL;
  return (struct trace_record*)((char*)trace_pool.file + position);
}
