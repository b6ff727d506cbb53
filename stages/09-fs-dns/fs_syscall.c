/**
 * @file
 * @brief 把文件请求变成普通的、会阻塞的系统调用。
 *
 * 这里不知道线程池和循环的存在，只碰手里的这一个请求，所以在哪个线程里执行都一样。
 * 做系统调用的静态函数都沿用它的约定：失败时返回 -1，原因在 errno 里。
 */
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

#include <fs_syscall.h>
#include <statx.h>

#if _FILE_OFFSET_BITS != 64 && __SIZEOF_LONG__ == 4
#error "编译时要加 -D_FILE_OFFSET_BITS=64，否则 4 GiB 处的写会落到文件的开头"
#endif

/** 两种类型的布局相同，不必逐个转换。 */
static const struct iovec* as_iovec(const uv_buf_t* bufs) {
  _Static_assert(sizeof(uv_buf_t) == sizeof(struct iovec) &&
                     offsetof(uv_buf_t, len) == offsetof(struct iovec, iov_len),
                 "uv_buf_t 要能当作 struct iovec 使用");
  return (const struct iovec*)bufs;
}

/** 内核一次最多接受 IOV_MAX 段内存。 */
static int at_most_iov_max(size_t count) {
  return count < IOV_MAX ? (int)count : IOV_MAX;
}

/** 跳过开头的空段，至少留下一段。否则交给内核的可能全是空段，得到的 0 就像到了末尾。 */
static const uv_buf_t* skip_empty(const uv_buf_t* buf, const uv_buf_t* end) {
  while (buf + 1 < end && buf->len == 0)
    buf++;
  return buf;
}

/** 读一次。只有一段时不用 readv：长度是 0 的话，readv 不去问文件，也就报不出它的错误。 */
static ssize_t read_some(const struct uv__fs_args* args) {
  const uv_buf_t* end = args->bufs + args->nbufs;
  const uv_buf_t* buf = skip_empty(args->bufs, end);
  int count = at_most_iov_max(end - buf);

  if (args->nbufs == 1)
    return args->offset < 0
               ? read(args->file, buf->base, buf->len)
               : pread(args->file, buf->base, buf->len, args->offset);
  return args->offset < 0
             ? readv(args->file, as_iovec(buf), count)
             : preadv(args->file, as_iovec(buf), count, args->offset);
}

/** 已经写出 written 个字节，接着把 bufs 写一次。同样，只有 write 发得出空的数据报。 */
static ssize_t write_some(const struct uv__fs_args* args, ssize_t written,
                          const uv_buf_t* bufs, size_t nbufs) {
  int64_t offset = args->offset < 0 ? -1 : args->offset + written;
  int count = at_most_iov_max(nbufs);

  if (args->nbufs == 1)
    return offset < 0 ? write(args->file, bufs->base, bufs->len)
                      : pwrite(args->file, bufs->base, bufs->len, offset);
  return offset < 0 ? writev(args->file, as_iovec(bufs), count)
                    : pwritev(args->file, as_iovec(bufs), count, offset);
}

/** 一直写到写完或出错。一次系统调用可能停在任何地方，包括某一段的中间。 */
static ssize_t write_all(const struct uv__fs_args* args) {
  const uv_buf_t* end = args->bufs + args->nbufs;
  const uv_buf_t* buf = skip_empty(args->bufs, end);
  size_t skip = 0; /* buf 这一段里已经写出的字节数 */
  ssize_t total = 0;

  while (buf < end) {
    ssize_t size =
        skip == 0
            ? write_some(args, total, buf, end - buf)
            : write_some(args, total,
                         &(uv_buf_t){buf->base + skip, buf->len - skip}, 1);
    if (size < 0 && errno == EINTR)
      continue;
    if (size <= 0)
      return total > 0 ? total : size;

    total += size;
    for (skip += size; buf < end && skip >= buf->len; buf++)
      skip -= buf->len;
  }
  return total;
}

/** 换成公开的时刻类型。 */
static uv_timespec_t to_timespec(struct statx_timestamp time) {
  return (uv_timespec_t){time.tv_sec, time.tv_nsec};
}

/** 取属性，填进 statbuf，返回 0 或 -1。用 statx 是因为只有它给得出创建时刻。 */
int uv__fs_stat(uv_fs_t* req, int fd, const char* path, int flags) {
  struct statx got;
  if (statx(fd, path, flags, STATX_BASIC_STATS | STATX_BTIME, &got) != 0)
    return -1;

  req->statbuf = (uv_stat_t){
      .st_dev = makedev(got.stx_dev_major, got.stx_dev_minor),
      .st_mode = got.stx_mode,
      .st_nlink = got.stx_nlink,
      .st_uid = got.stx_uid,
      .st_gid = got.stx_gid,
      .st_rdev = makedev(got.stx_rdev_major, got.stx_rdev_minor),
      .st_ino = got.stx_ino,
      .st_size = got.stx_size,
      .st_blksize = got.stx_blksize,
      .st_blocks = got.stx_blocks,
      .st_atim = to_timespec(got.stx_atime),
      .st_mtim = to_timespec(got.stx_mtime),
      .st_ctim = to_timespec(got.stx_ctime),
      .st_birthtim = to_timespec(got.stx_btime),
  };
  req->ptr = &req->statbuf;
  return 0;
}

/** 关闭描述符。被信号打断时它也已经关了，再关一次，关掉的可能是别的线程刚打开的文件。 */
static int close_once(uv_file file) {
  return close(file) == 0 || errno == EINTR || errno == EINPROGRESS ? 0 : -1;
}

/** 按操作的种类，做对应的系统调用。 */
static ssize_t dispatch(uv_fs_t* req) {
  const struct uv__fs_args* args = &req->args;

  switch (req->fs_type) {
    case UV_FS_OPEN:
      return open(args->path, args->flags | O_CLOEXEC, args->mode);
    case UV_FS_CLOSE:
      return close_once(args->file);
    case UV_FS_READ:
      return read_some(args);
    case UV_FS_WRITE:
      return write_all(args);
    case UV_FS_FSYNC:
      return fsync(args->file);
    case UV_FS_STAT:
      return uv__fs_stat(req, AT_FDCWD, args->path, 0);
    case UV_FS_FSTAT:
      return uv__fs_stat(req, args->file, "", AT_EMPTY_PATH);
    case UV_FS_UNLINK:
      return unlink(args->path);
    case UV_FS_RENAME:
      return rename(args->path, args->new_path);
    case UV_FS_MKDIR:
      return mkdir(args->path, args->mode);
    case UV_FS_RMDIR:
      return rmdir(args->path);
    default:
      errno = ENOSYS;
      return -1;
  }
}

/**
 * 执行请求，返回结果或错误码。被信号打断就重来，只有读例外：它可能永远等下去，
 * 要留一个打断它的办法。
 * @context 工作线程，或者同步调用者的线程；不持锁。
 */
ssize_t uv__fs_syscall(uv_fs_t* req) {
  bool may_retry = req->fs_type != UV_FS_READ;
  ssize_t result;

  do
    result = dispatch(req);
  while (result < 0 && errno == EINTR && may_retry);
  return result < 0 ? -errno : result;
}
