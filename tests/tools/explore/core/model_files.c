/**
 * @file
 * @brief 打开和关闭文件的替身。真正的文件只读不写：要写的，先在内存里做一份副本。
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <model.h>

/** 一次执行最多写几个文件，最多同时打开几个。 */
#define MAX_STREAMS 64

/** 一个文件的副本。 */
static struct copy {
  char path[PATH_MAX]; /**< 被测代码给的路径 */
  int fd;              /**< 内存里的文件 */
} copies[MAX_STREAMS];

static int copy_count;             /**< copies 的长度 */
static FILE* streams[MAX_STREAMS]; /**< 打开着的流 */
static int stream_count;           /**< streams 的长度 */
static FILE* input; /**< 标准输入；还没有读过就是 NULL */

/** 扔掉上一次执行打开的流和写过的东西。 */
void files_reset(void) {
  while (stream_count > 0)
    fclose(streams[--stream_count]);
  while (copy_count > 0)
    close(copies[--copy_count].fd);
  input = NULL;
}

/** 这个文件的副本；没有就是 NULL。 */
static struct copy* find_copy(const char* path) {
  for (int i = 0; i < copy_count; i++)
    if (strcmp(copies[i].path, path) == 0)
      return &copies[i];
  return NULL;
}

/** 给文件做一份副本。文件不存在，副本就是空的。 */
static struct copy* make_copy(const char* path) {
  if (copy_count == MAX_STREAMS)
    fail("unsupported", NULL, 0, "这么多文件");
  struct copy* copy = &copies[copy_count++];
  snprintf(copy->path, sizeof(copy->path), "%s", path);
  copy->fd = memfd_create("copy", 0);
  int original = open(path, O_RDONLY);
  while (sendfile(copy->fd, original, NULL, INT_MAX) > 0)
    continue;
  close(original);
  return copy;
}

/** 管道、终端和设备每次读到的都不一样，没法反复执行。 */
static void check_repeatable(const char* path) {
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) &&
      strcmp(path, "/dev/null") != 0)
    fail("unsupported", NULL, 0, path);
}

/** 打开文件，或者它的副本。 */
static FILE* open_stream(const char* path, const char* mode) {
  char alias[32];
  bool only_reads = mode[0] == 'r' && strchr(mode, '+') == NULL;
  struct copy* copy = find_copy(path);

  check_repeatable(path);
  if (stream_count == MAX_STREAMS)
    fail("unsupported", NULL, 0, "这么多文件");
  if (strchr(mode, 'x') != NULL)
    fail("unsupported", NULL, 0, "fopen 的 x 模式");
  if (copy == NULL && mode[0] == 'r' && access(path, F_OK) != 0)
    return NULL;
  if (copy == NULL && !only_reads)
    copy = make_copy(path);
  if (copy != NULL)
    snprintf(alias, sizeof(alias), "/proc/self/fd/%d", copy->fd);

  effort += 2000;
  FILE* file = fopen(copy != NULL ? alias : path, mode);
  if (file != NULL)
    streams[stream_count++] = file;
  return file;
}

/** 文件的操作是一步。流自带一把锁，所以它们之间有先后。 */
static void take_turn(void) {
  model_step(STEP("file", streams));
  shadow_acquire(shadow_of(streams));
  shadow_release(shadow_of(streams));
}

/** 打开着的流在 streams 里的下标。 */
static int index_of(const FILE* file) {
  for (int i = 0; i < stream_count; i++)
    if (streams[i] == file)
      return i;
  fail("misuse", NULL, 0, "用了一个没有打开或者已经关闭的文件");
}

/** 走一步，返回真正要操作的流。 */
FILE* files_use(FILE* file) {
  if (file == stdout || file == stderr)
    fail("unsupported", NULL, 0, "标准输出的这种用法");
  take_turn();
  if (file == stdin && input == NULL) {
    if (rules.input[0] == '\0')
      fail("input", NULL, 0, "");
    input = open_stream(rules.input, "r");
  }
  return streams[index_of(file == stdin ? input : file)];
}

/** 打开文件。 */
FILE* model_fopen(const char* path, const char* mode) {
  ENTER();
  take_turn();
  return open_stream(path, mode);
}
ALIAS(fopen64, fopen);

/** 关闭文件。 */
int model_fclose(FILE* file) {
  ENTER();
  if (file == stdin || file == stdout || file == stderr)
    return 0;
  int index = index_of(files_use(file));
  streams[index] = streams[--stream_count];
  return fclose(file);
}
