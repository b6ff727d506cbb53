/**
 * @file
 * @brief 文件操作的入口：每个函数只说明“哪种操作、哪些参数”，其余的交给 uv__fs_start。
 *
 * 给了回调，就只能在循环线程里调用；同步的用法在任何线程里都可以。
 */
#include <fs_request.h>

/** 就地写出一组参数，得到它的地址。 */
#define ARGS(...) (&(const struct uv__fs_args){__VA_ARGS__})

/** 描述从 base 开始的 len 个字节。 */
uv_buf_t uv_buf_init(char* base, unsigned int len) {
  return (uv_buf_t){.base = base, .len = len};
}

/** 打开文件，结果是描述符。它总是带着 O_CLOEXEC。 */
int uv_fs_open(uv_loop_t* loop, uv_fs_t* req, const char* path, int flags,
               int mode, uv_fs_cb cb) {
  return uv__fs_start(loop, req, cb, UV_FS_OPEN,
                      ARGS(.path = path, .flags = flags, .mode = mode));
}

/** 关闭描述符。 */
int uv_fs_close(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_fs_cb cb) {
  return uv__fs_start(loop, req, cb, UV_FS_CLOSE, ARGS(.file = file));
}

/** 读一次，结果是字节数：可能少于要求的，0 表示读到了末尾。offset 是负数就从当前位置读。 */
int uv_fs_read(uv_loop_t* loop, uv_fs_t* req, uv_file file,
               const uv_buf_t bufs[], unsigned int nbufs, int64_t offset,
               uv_fs_cb cb) {
  return uv__fs_start(
      loop, req, cb, UV_FS_READ,
      ARGS(.file = file, .bufs = bufs, .nbufs = nbufs, .offset = offset));
}

/** 写到写完或出错为止，结果是写出的字节数；一个字节也没写出才是错误码。 */
int uv_fs_write(uv_loop_t* loop, uv_fs_t* req, uv_file file,
                const uv_buf_t bufs[], unsigned int nbufs, int64_t offset,
                uv_fs_cb cb) {
  return uv__fs_start(
      loop, req, cb, UV_FS_WRITE,
      ARGS(.file = file, .bufs = bufs, .nbufs = nbufs, .offset = offset));
}

/** 等写过的内容落盘。 */
int uv_fs_fsync(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_fs_cb cb) {
  return uv__fs_start(loop, req, cb, UV_FS_FSYNC, ARGS(.file = file));
}

/** 按路径取文件的属性，放进 statbuf。 */
int uv_fs_stat(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb) {
  return uv__fs_start(loop, req, cb, UV_FS_STAT, ARGS(.path = path));
}

/** 按描述符取文件的属性，放进 statbuf。 */
int uv_fs_fstat(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_fs_cb cb) {
  return uv__fs_start(loop, req, cb, UV_FS_FSTAT, ARGS(.file = file));
}

/** 删除文件。 */
int uv_fs_unlink(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb) {
  return uv__fs_start(loop, req, cb, UV_FS_UNLINK, ARGS(.path = path));
}

/** 给文件或目录改名。 */
int uv_fs_rename(uv_loop_t* loop, uv_fs_t* req, const char* path,
                 const char* new_path, uv_fs_cb cb) {
  return uv__fs_start(loop, req, cb, UV_FS_RENAME,
                      ARGS(.path = path, .new_path = new_path));
}

/** 创建目录。 */
int uv_fs_mkdir(uv_loop_t* loop, uv_fs_t* req, const char* path, int mode,
                uv_fs_cb cb) {
  return uv__fs_start(loop, req, cb, UV_FS_MKDIR,
                      ARGS(.path = path, .mode = mode));
}

/** 删除空目录。 */
int uv_fs_rmdir(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb) {
  return uv__fs_start(loop, req, cb, UV_FS_RMDIR, ARGS(.path = path));
}
