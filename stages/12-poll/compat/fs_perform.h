/**
 * @file
 * @brief 其余文件操作里会阻塞的那一步。
 *
 * 这些函数只碰手里的这一个请求，在哪个线程里执行都一样。它们返回结果或错误码。
 */
#pragma once

#include <uv.h>

/** uv_fs_copyfile 认识的标志。 */
#define UV__COPYFILE_FLAGS \
  (UV_FS_COPYFILE_EXCL | UV_FS_COPYFILE_FICLONE | UV_FS_COPYFILE_FICLONE_FORCE)

/** 把系统调用的 -1 换成错误码，其余的返回值不变。 */
static inline ssize_t uv__checked(ssize_t result) {
  return result < 0 ? -errno : result;
}

ssize_t uv__fs_perform(uv_fs_t* req);
void uv__fs_free_result(uv_fs_t* req);

ssize_t uv__fs_sendfile(int to, int from, int64_t offset, size_t length);
ssize_t uv__fs_copyfile(const struct uv__fs_args* args);

ssize_t uv__fs_scandir(uv_fs_t* req);
ssize_t uv__fs_opendir(uv_fs_t* req);
ssize_t uv__fs_readdir(uv_dir_t* dir);
ssize_t uv__fs_closedir(uv_fs_t* req);
void uv__fs_free_listing(uv_fs_t* req);
void uv__fs_free_names(uv_dir_t* dir, ssize_t count);
