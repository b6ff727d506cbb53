/**
 * @file
 * @brief 把其余的文件请求变成系统调用；第 9 阶段的那些仍然交给 uv__fs_syscall。
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <fs_perform.h>
#include <fs_syscall.h>

/** 把秒数换成 utimensat 要的写法。time_t 放不下的，换成它会拒绝的值。 */
static struct timespec to_timespec(double time) {
  const double limit = sizeof(time_t) == 8 ? 0x1p62 : INT32_MAX;

  if (isinf(time) || isnan(time))
    return (struct timespec){.tv_nsec = isinf(time) ? UTIME_NOW : UTIME_OMIT};
  if (time > limit || time < -limit)
    return (struct timespec){.tv_nsec = -1};

  time_t seconds = (time_t)time;
  long nanoseconds = (long)((time - (double)seconds) * 1e9);
  if (nanoseconds < 0)
    return (struct timespec){.tv_sec = seconds - 1,
                             .tv_nsec = nanoseconds + 1000000000};
  return (struct timespec){.tv_sec = seconds, .tv_nsec = nanoseconds};
}

/** 修改上次读和上次修改的时刻。 */
static ssize_t set_times(uv_fs_type type, const struct uv__fs_args* args) {
  const struct timespec times[] = {to_timespec(args->atime),
                                   to_timespec(args->mtime)};
  int flags = type == UV_FS_LUTIME ? AT_SYMLINK_NOFOLLOW : 0;

  return uv__checked(type == UV_FS_FUTIME
                         ? futimens(args->file, times)
                         : utimensat(AT_FDCWD, args->path, times, flags));
}

/** 把新分配的结果交给请求；它是 NULL 就报告 errno。 */
static ssize_t hand_over(uv_fs_t* req, void* result) {
  req->ptr = result;
  return result != NULL ? 0 : -errno;
}

/** 读符号链接。 */
static ssize_t read_link(uv_fs_t* req) {
  char target[PATH_MAX];
  ssize_t size = readlink(req->path, target, sizeof(target));
  return size < 0 ? -errno : hand_over(req, strndup(target, size));
}

/** 取文件系统的属性。 */
static ssize_t stat_file_system(uv_fs_t* req) {
  struct statfs got;
  if (statfs(req->path, &got) != 0)
    return -errno;

  uv_statfs_t* copy = malloc(sizeof(*copy));
  if (copy != NULL)
    *copy =
        (uv_statfs_t){got.f_type,   got.f_bsize, got.f_blocks, got.f_bfree,
                      got.f_bavail, got.f_files, got.f_ffree,  got.f_frsize};
  return hand_over(req, copy);
}

/** 创建临时文件。失败时把名字清空，免得使用者去删别人的文件。 */
static ssize_t make_temporary_file(char* name) {
  ssize_t result = uv__checked(mkostemp(name, O_CLOEXEC));
  if (result < 0)
    name[0] = '\0';
  return result;
}

/** 修改文件属性的那些操作；别的交给第 9 阶段。 */
static ssize_t dispatch_change(uv_fs_t* req) {
  const struct uv__fs_args* args = &req->args;

  switch (req->fs_type) {
    case UV_FS_CHMOD:
      return uv__checked(chmod(args->path, args->mode));
    case UV_FS_FCHMOD:
      return uv__checked(fchmod(args->file, args->mode));
    case UV_FS_CHOWN:
      return uv__checked(chown(args->path, args->uid, args->gid));
    case UV_FS_FCHOWN:
      return uv__checked(fchown(args->file, args->uid, args->gid));
    case UV_FS_LCHOWN:
      return uv__checked(lchown(args->path, args->uid, args->gid));
    case UV_FS_UTIME:
    case UV_FS_FUTIME:
    case UV_FS_LUTIME:
      return set_times(req->fs_type, args);
    case UV_FS_FDATASYNC:
      return uv__checked(fdatasync(args->file));
    case UV_FS_FTRUNCATE:
      return uv__checked(ftruncate(args->file, args->offset));
    default:
      return uv__fs_syscall(req);
  }
}

/** 按操作的种类，做对应的系统调用。 */
static ssize_t dispatch(uv_fs_t* req) {
  const struct uv__fs_args* args = &req->args;

  switch (req->fs_type) {
    case UV_FS_LSTAT:
      return uv__checked(
          uv__fs_stat(req, AT_FDCWD, args->path, AT_SYMLINK_NOFOLLOW));
    case UV_FS_STATFS:
      return stat_file_system(req);
    case UV_FS_ACCESS:
      return uv__checked(access(args->path, args->mode));
    case UV_FS_LINK:
      return uv__checked(link(args->path, args->new_path));
    case UV_FS_SYMLINK:
      return uv__checked(symlink(args->path, args->new_path));
    case UV_FS_READLINK:
      return read_link(req);
    case UV_FS_REALPATH:
      return hand_over(req, realpath(args->path, NULL));
    case UV_FS_MKDTEMP:
      return mkdtemp(req->heap_paths) != NULL ? 0 : -errno;
    case UV_FS_MKSTEMP:
      return make_temporary_file(req->heap_paths);
    case UV_FS_COPYFILE:
      return uv__fs_copyfile(args);
    case UV_FS_SENDFILE:
      return uv__fs_sendfile(args->file, args->source, args->offset,
                             args->length);
    case UV_FS_SCANDIR:
      return uv__fs_scandir(req);
    case UV_FS_OPENDIR:
      return uv__fs_opendir(req);
    case UV_FS_READDIR:
      return uv__fs_readdir(args->dir);
    case UV_FS_CLOSEDIR:
      return uv__fs_closedir(req);
    default:
      return dispatch_change(req);
  }
}

/**
 * 执行请求，返回结果或错误码。除了读，被信号打断都重来。
 * @context 工作线程，或者同步调用者的线程；不持锁。
 */
ssize_t uv__fs_perform(uv_fs_t* req) {
  ssize_t result;

  do
    result = dispatch(req);
  while (result == UV_EINTR && req->fs_type != UV_FS_READ);
  return result;
}

/** 释放 ptr 指向的结果里归请求所有的部分，再忘掉它。 */
void uv__fs_free_result(uv_fs_t* req) {
  uv_fs_type type = req->fs_type;

  if (req->ptr == NULL)
    return;
  if (type == UV_FS_SCANDIR)
    uv__fs_free_listing(req);
  else if (type == UV_FS_READDIR)
    uv__fs_free_names(req->ptr, req->result);
  else if (type == UV_FS_READLINK || type == UV_FS_REALPATH ||
           type == UV_FS_STATFS)
    free(req->ptr);
  req->ptr = NULL;
}
