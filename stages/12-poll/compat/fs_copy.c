/**
 * @file
 * @brief 复制：从一个描述符到另一个描述符，从一个文件到另一个文件。
 */
#include <poll.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <fs_perform.h>

/** 让两个文件共用数据块的 ioctl，即 FICLONE。定义它的内核头文件未必装着。 */
#define CLONE_BLOCKS _IOW(0x94, 9, int)

/** 从 offset 处读一次；管道这类没有位置的，就从当前处读。 */
static ssize_t read_at(int from, char* data, size_t size, int64_t offset) {
  ssize_t got;

  do {
    got = uv__checked(pread(from, data, size, offset));
    if (got == UV_ESPIPE)
      got = uv__checked(read(from, data, size));
  } while (got == UV_EINTR);
  return got;
}

/** 全部写完，非阻塞的描述符写满了就等。返回 0 或错误码。 */
static ssize_t write_fully(int to, const char* data, ssize_t size) {
  for (ssize_t written = 0; written < size;) {
    ssize_t put = uv__checked(write(to, data + written, size - written));
    if (put >= 0)
      written += put;
    else if (put == UV_EAGAIN)
      poll(&(struct pollfd){.fd = to, .events = POLLOUT}, 1, -1);
    else if (put != UV_EINTR)
      return put;
  }
  return 0;
}

/** 读进来，再写出去。读失败时先报告已经复制的字节数；写失败意味着丢了数据，总要报错。 */
static ssize_t copy_by_hand(int to, int from, int64_t offset, size_t length) {
  char data[8192];
  ssize_t total = 0;

  while ((size_t)total < length) {
    size_t wanted = MIN(length - total, sizeof(data));
    ssize_t got = read_at(from, data, wanted, offset + total);
    if (got <= 0)
      return total > 0 ? total : got;
    ssize_t err = write_fully(to, data, got);
    if (err != 0)
      return err;
    total += got;
  }
  return total;
}

/** 复制至多 length 个字节。普通文件之间，数据不必离开内核。 */
ssize_t uv__fs_sendfile(int to, int from, int64_t offset, size_t length) {
  length = MIN(length, (size_t)INT32_MAX); /* 同步的用法只返回得了 int。 */
  ssize_t size =
      uv__checked(copy_file_range(from, &(off_t){offset}, to, NULL, length, 0));
  bool is_refused =
      size == UV_EBADF || size == UV_EISDIR || size == UV_EOVERFLOW;
  return size > 0 || is_refused ? size : copy_by_hand(to, from, offset, length);
}

/** 一直复制到读不出为止。不能信 st_size：/proc 里的文件有内容，大小却是 0。 */
static ssize_t copy_to_end(int to, int from) {
  for (off_t done = 0;;) {
    ssize_t size = uv__fs_sendfile(to, from, done, INT32_MAX);
    if (size <= 0)
      return size;
    done += size;
  }
}

/** 把 to 的内容换成 from 的。截断会清掉 set-id 位，所以权限要重设。返回 0 或错误码。 */
static ssize_t refill(int to, int from, const struct stat* source, int flags) {
  const struct timespec times[] = {source->st_atim, source->st_mtim};
  if (ftruncate(to, 0) != 0 || futimens(to, times) != 0 ||
      fchmod(to, source->st_mode) != 0)
    return -errno;

  bool must_clone = flags & UV_FS_COPYFILE_FICLONE_FORCE;
  if (must_clone || (flags & UV_FS_COPYFILE_FICLONE)) {
    ssize_t err = uv__checked(ioctl(to, CLONE_BLOCKS, from));
    if (err == 0 || must_clone)
      return err;
  }
  return copy_to_end(to, from);
}

/** 让 to 成为 from 的副本。to 里一旦没有了值得保留的内容，就把 is_spoiled 置为真。 */
static ssize_t overwrite(int to, int from, const struct stat* source, int flags,
                         bool* is_spoiled) {
  struct stat target;
  if (fstat(to, &target) != 0)
    return -errno;
  if (target.st_dev == source->st_dev && target.st_ino == source->st_ino)
    return 0;
  if (!S_ISREG(target.st_mode))
    return UV_EINVAL;

  /* 普通用户不能把文件送给别人，所以换不了所有者不算错。 */
  (void)!fchown(to, source->st_uid, source->st_gid);
  ssize_t err = uv__checked(fchmod(to, source->st_mode));
  *is_spoiled = err == 0 || target.st_size == 0;
  return err != 0 ? err : refill(to, from, source, flags);
}

/** from 是不是 /dev/zero 这样读不到头的设备。/dev/null 不是。 */
static bool is_endless(int from, const struct stat* source) {
  return S_ISCHR(source->st_mode) && read(from, &(char){0}, 1) != 0;
}

/** 把已经打开的 from 复制成 new_path。 */
static ssize_t copy_from(int from, const struct uv__fs_args* args) {
  struct stat source;
  if (fstat(from, &source) != 0)
    return -errno;
  if (S_ISDIR(source.st_mode))
    return UV_EISDIR;
  if (is_endless(from, &source))
    return UV_EINVAL;

  int exclusive = args->flags & UV_FS_COPYFILE_EXCL ? O_EXCL : 0;
  int to = open(args->new_path, O_WRONLY | O_CREAT | O_CLOEXEC | exclusive,
                source.st_mode);
  if (to < 0)
    return -errno;

  bool is_spoiled = false;
  ssize_t err = overwrite(to, from, &source, args->flags, &is_spoiled);
  if (close(to) != 0 && err == 0 && errno != EINTR)
    err = -errno;
  if (err != 0 && is_spoiled)
    unlink(args->new_path);
  return err;
}

/** 把 path 复制成 new_path。 */
ssize_t uv__fs_copyfile(const struct uv__fs_args* args) {
  int from = open(args->path, O_RDONLY | O_CLOEXEC);
  if (from < 0)
    return -errno;

  ssize_t err = copy_from(from, args);
  close(from);
  return err;
}
