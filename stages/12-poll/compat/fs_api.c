/**
 * @file
 * @brief 其余文件操作的入口。用法和 fs.c 里的一样。
 */
#include <fs_request.h>

/** 用这些参数开始 type 这种操作。 */
#define START(type, ...) \
  uv__fs_start(loop, req, cb, type, &(const struct uv__fs_args){__VA_ARGS__})

/** 同 uv_fs_stat，但不跟随符号链接。 */
int uv_fs_lstat(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb) {
  return START(UV_FS_LSTAT, .path = path);
}

/** 取文件系统的属性，ptr 指向 uv_statfs_t。 */
int uv_fs_statfs(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb) {
  return START(UV_FS_STATFS, .path = path);
}

/** 检查有没有 mode 这些权限，例如 R_OK。 */
int uv_fs_access(uv_loop_t* loop, uv_fs_t* req, const char* path, int mode,
                 uv_fs_cb cb) {
  return START(UV_FS_ACCESS, .path = path, .mode = mode);
}

/** 按路径修改权限。 */
int uv_fs_chmod(uv_loop_t* loop, uv_fs_t* req, const char* path, int mode,
                uv_fs_cb cb) {
  return START(UV_FS_CHMOD, .path = path, .mode = mode);
}

/** 按描述符修改权限。 */
int uv_fs_fchmod(uv_loop_t* loop, uv_fs_t* req, uv_file file, int mode,
                 uv_fs_cb cb) {
  return START(UV_FS_FCHMOD, .file = file, .mode = mode);
}

/** 按路径修改所有者和组；-1 表示不改。 */
int uv_fs_chown(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_uid_t uid,
                uv_gid_t gid, uv_fs_cb cb) {
  return START(UV_FS_CHOWN, .path = path, .uid = uid, .gid = gid);
}

/** 按描述符修改所有者和组。 */
int uv_fs_fchown(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_uid_t uid,
                 uv_gid_t gid, uv_fs_cb cb) {
  return START(UV_FS_FCHOWN, .file = file, .uid = uid, .gid = gid);
}

/** 同 uv_fs_chown，但不跟随符号链接。 */
int uv_fs_lchown(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_uid_t uid,
                 uv_gid_t gid, uv_fs_cb cb) {
  return START(UV_FS_LCHOWN, .path = path, .uid = uid, .gid = gid);
}

/** 按路径修改时刻：从 1970 年起的秒数，或者 UV_FS_UTIME_NOW、UV_FS_UTIME_OMIT。 */
int uv_fs_utime(uv_loop_t* loop, uv_fs_t* req, const char* path, double atime,
                double mtime, uv_fs_cb cb) {
  return START(UV_FS_UTIME, .path = path, .atime = atime, .mtime = mtime);
}

/** 按描述符修改时刻。 */
int uv_fs_futime(uv_loop_t* loop, uv_fs_t* req, uv_file file, double atime,
                 double mtime, uv_fs_cb cb) {
  return START(UV_FS_FUTIME, .file = file, .atime = atime, .mtime = mtime);
}

/** 同 uv_fs_utime，但不跟随符号链接。 */
int uv_fs_lutime(uv_loop_t* loop, uv_fs_t* req, const char* path, double atime,
                 double mtime, uv_fs_cb cb) {
  return START(UV_FS_LUTIME, .path = path, .atime = atime, .mtime = mtime);
}

/** 同 uv_fs_fsync，但不等修改时刻这类属性。 */
int uv_fs_fdatasync(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_fs_cb cb) {
  return START(UV_FS_FDATASYNC, .file = file);
}

/** 把文件截短或补长到 offset 个字节。 */
int uv_fs_ftruncate(uv_loop_t* loop, uv_fs_t* req, uv_file file, int64_t offset,
                    uv_fs_cb cb) {
  return START(UV_FS_FTRUNCATE, .file = file, .offset = offset);
}

/** 给 path 建立硬链接 new_path。 */
int uv_fs_link(uv_loop_t* loop, uv_fs_t* req, const char* path,
               const char* new_path, uv_fs_cb cb) {
  return START(UV_FS_LINK, .path = path, .new_path = new_path);
}

/** 建立指向 path 的符号链接 new_path。flags 在 Linux 上没有作用。 */
int uv_fs_symlink(uv_loop_t* loop, uv_fs_t* req, const char* path,
                  const char* new_path, int flags, uv_fs_cb cb) {
  return START(UV_FS_SYMLINK, .path = path, .new_path = new_path,
               .flags = flags);
}

/** 读符号链接，ptr 指向它的内容。 */
int uv_fs_readlink(uv_loop_t* loop, uv_fs_t* req, const char* path,
                   uv_fs_cb cb) {
  return START(UV_FS_READLINK, .path = path);
}

/** 求不含符号链接的绝对路径，ptr 指向它。 */
int uv_fs_realpath(uv_loop_t* loop, uv_fs_t* req, const char* path,
                   uv_fs_cb cb) {
  return START(UV_FS_REALPATH, .path = path);
}

/** 创建临时目录。path 以 XXXXXX 结尾，实际的名字在 req->path 里。 */
int uv_fs_mkdtemp(uv_loop_t* loop, uv_fs_t* req, const char* path,
                  uv_fs_cb cb) {
  return START(UV_FS_MKDTEMP, .path = path);
}

/** 同 uv_fs_mkdtemp，但创建的是文件，结果是描述符。 */
int uv_fs_mkstemp(uv_loop_t* loop, uv_fs_t* req, const char* path,
                  uv_fs_cb cb) {
  return START(UV_FS_MKSTEMP, .path = path);
}

/** 复制文件，连同权限。中途失败，就删掉没写完的 new_path。 */
int uv_fs_copyfile(uv_loop_t* loop, uv_fs_t* req, const char* path,
                   const char* new_path, int flags, uv_fs_cb cb) {
  return START(UV_FS_COPYFILE, .path = path, .new_path = new_path,
               .flags = flags);
}

/** 从 source 的 offset 处复制至多 length 个字节给 file，结果是字节数。 */
int uv_fs_sendfile(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_file source,
                   int64_t offset, size_t length, uv_fs_cb cb) {
  return START(UV_FS_SENDFILE, .file = file, .source = source, .offset = offset,
               .length = length);
}

/** 列出整个目录，结果是项数；再用 uv_fs_scandir_next 逐项取出。flags 没有作用。 */
int uv_fs_scandir(uv_loop_t* loop, uv_fs_t* req, const char* path, int flags,
                  uv_fs_cb cb) {
  return START(UV_FS_SCANDIR, .path = path, .flags = flags);
}

/** 打开目录，ptr 指向 uv_dir_t，要用 uv_fs_closedir 释放。 */
int uv_fs_opendir(uv_loop_t* loop, uv_fs_t* req, const char* path,
                  uv_fs_cb cb) {
  return START(UV_FS_OPENDIR, .path = path);
}

/** 读至多 dir->nentries 项，放进 dir->dirents，结果是项数。名字在清理请求之前有效。 */
int uv_fs_readdir(uv_loop_t* loop, uv_fs_t* req, uv_dir_t* dir, uv_fs_cb cb) {
  return START(UV_FS_READDIR, .dir = dir);
}

/** 关闭并释放目录。读过它的请求要先清理。 */
int uv_fs_closedir(uv_loop_t* loop, uv_fs_t* req, uv_dir_t* dir, uv_fs_cb cb) {
  return START(UV_FS_CLOSEDIR, .dir = dir);
}

/** 请求的 fs_type。 */
uv_fs_type uv_fs_get_type(const uv_fs_t* req) {
  return req->fs_type;
}

/** 请求的 result。 */
ssize_t uv_fs_get_result(const uv_fs_t* req) {
  return req->result;
}

/** 请求的 ptr。 */
void* uv_fs_get_ptr(const uv_fs_t* req) {
  return req->ptr;
}

/** 请求的 path。 */
const char* uv_fs_get_path(const uv_fs_t* req) {
  return req->path;
}

/** 请求的 statbuf。 */
uv_stat_t* uv_fs_get_statbuf(uv_fs_t* req) {
  return &req->statbuf;
}

/** 失败的请求对应的 errno 值。 */
int uv_fs_get_system_error(const uv_fs_t* req) {
  return (int)-req->result;
}
