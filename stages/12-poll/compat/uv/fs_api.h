/**
 * @file
 * @brief 其余文件操作的公开接口。ptr 指向的结果由 uv_fs_req_cleanup 释放，uv_dir_t 除外。
 */
#pragma once

#include <dirent.h>
#include <math.h>

#include <uv/fs.h>

#ifndef __GLIBC__
#define UV_FS_O_DIRECT O_DIRECT   /**< 绕过页缓存 */
#define UV_FS_O_NOATIME O_NOATIME /**< 不更新上次读的时刻 */
#else /* 不定义 _GNU_SOURCE，glibc 就只有带下划线的名字。 */
#define UV_FS_O_DIRECT __O_DIRECT
#define UV_FS_O_NOATIME __O_NOATIME
#endif
#define UV_FS_O_EXLOCK 0         /**< 在 Linux 上没有作用 */
#define UV_FS_O_FILEMAP 0        /**< 在 Linux 上没有作用 */
#define UV_FS_O_RANDOM 0         /**< 在 Linux 上没有作用 */
#define UV_FS_O_SEQUENTIAL 0     /**< 在 Linux 上没有作用 */
#define UV_FS_O_SHORT_LIVED 0    /**< 在 Linux 上没有作用 */
#define UV_FS_O_SYMLINK 0        /**< 在 Linux 上没有作用 */
#define UV_FS_O_TEMPORARY 0      /**< 在 Linux 上没有作用 */
#define UV_FS_SYMLINK_DIR 1      /**< 在 Linux 上没有作用 */
#define UV_FS_SYMLINK_JUNCTION 2 /**< 在 Linux 上没有作用 */

#define UV_FS_COPYFILE_EXCL 1          /**< 目标不许已经存在 */
#define UV_FS_COPYFILE_FICLONE 2       /**< 尽量和原文件共用数据块 */
#define UV_FS_COPYFILE_FICLONE_FORCE 4 /**< 不能共用就失败 */

#define UV_FS_UTIME_NOW INFINITY /**< 改成现在 */
#define UV_FS_UTIME_OMIT NAN     /**< 保持不变 */

#define HAVE_DIRENT_TYPES /**< 目录项带着类型；有的程序会检查这个宏 */

typedef uid_t uv_uid_t; /**< 用户的编号 */
typedef gid_t uv_gid_t; /**< 组的编号 */

/** 目录项的类型。 */
typedef enum {
  UV_DIRENT_UNKNOWN, /**< 文件系统没有说 */
  UV_DIRENT_FILE,    /**< 普通文件 */
  UV_DIRENT_DIR,     /**< 目录 */
  UV_DIRENT_LINK,    /**< 符号链接 */
  UV_DIRENT_FIFO,    /**< 命名管道 */
  UV_DIRENT_SOCKET,  /**< 套接字 */
  UV_DIRENT_CHAR,    /**< 字符设备 */
  UV_DIRENT_BLOCK    /**< 块设备 */
} uv_dirent_type_t;

/** 目录里的一项。 */
typedef struct uv_dirent_s {
  const char* name;      /**< 名字 */
  uv_dirent_type_t type; /**< 类型 */
} uv_dirent_t;

/** 打开着的目录。同一时刻只能有一个请求在用它。 */
typedef struct uv_dir_s {
  uv_dirent_t* dirents; /**< 读到哪里，由使用者提供 */
  size_t nentries;      /**< 那里放得下几项 */
  DIR* dir;             /**< 私有 */
} uv_dir_t;

/** 文件系统的属性。字段的含义同 struct statfs。 */
typedef struct uv_statfs_s {
  uint64_t f_type;   /**< 种类 */
  uint64_t f_bsize;  /**< 适合读写的块大小 */
  uint64_t f_blocks; /**< 总块数 */
  uint64_t f_bfree;  /**< 空闲的块数 */
  uint64_t f_bavail; /**< 普通用户可用的块数 */
  uint64_t f_files;  /**< inode 总数 */
  uint64_t f_ffree;  /**< 空闲的 inode 数 */
  uint64_t f_frsize; /**< 上面的块数以多少字节为单位 */
} uv_statfs_t;

int uv_fs_lstat(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb);
int uv_fs_statfs(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb);
int uv_fs_access(uv_loop_t* loop, uv_fs_t* req, const char* path, int mode,
                 uv_fs_cb cb);
int uv_fs_chmod(uv_loop_t* loop, uv_fs_t* req, const char* path, int mode,
                uv_fs_cb cb);
int uv_fs_fchmod(uv_loop_t* loop, uv_fs_t* req, uv_file file, int mode,
                 uv_fs_cb cb);
int uv_fs_chown(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_uid_t uid,
                uv_gid_t gid, uv_fs_cb cb);
int uv_fs_fchown(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_uid_t uid,
                 uv_gid_t gid, uv_fs_cb cb);
int uv_fs_lchown(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_uid_t uid,
                 uv_gid_t gid, uv_fs_cb cb);
int uv_fs_utime(uv_loop_t* loop, uv_fs_t* req, const char* path, double atime,
                double mtime, uv_fs_cb cb);
int uv_fs_futime(uv_loop_t* loop, uv_fs_t* req, uv_file file, double atime,
                 double mtime, uv_fs_cb cb);
int uv_fs_lutime(uv_loop_t* loop, uv_fs_t* req, const char* path, double atime,
                 double mtime, uv_fs_cb cb);
int uv_fs_fdatasync(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_fs_cb cb);
int uv_fs_ftruncate(uv_loop_t* loop, uv_fs_t* req, uv_file file, int64_t offset,
                    uv_fs_cb cb);
int uv_fs_link(uv_loop_t* loop, uv_fs_t* req, const char* path,
               const char* new_path, uv_fs_cb cb);
int uv_fs_symlink(uv_loop_t* loop, uv_fs_t* req, const char* path,
                  const char* new_path, int flags, uv_fs_cb cb);
int uv_fs_readlink(uv_loop_t* loop, uv_fs_t* req, const char* path,
                   uv_fs_cb cb);
int uv_fs_realpath(uv_loop_t* loop, uv_fs_t* req, const char* path,
                   uv_fs_cb cb);
int uv_fs_mkdtemp(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb);
int uv_fs_mkstemp(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb);
int uv_fs_copyfile(uv_loop_t* loop, uv_fs_t* req, const char* path,
                   const char* new_path, int flags, uv_fs_cb cb);
int uv_fs_sendfile(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_file source,
                   int64_t offset, size_t length, uv_fs_cb cb);
int uv_fs_scandir(uv_loop_t* loop, uv_fs_t* req, const char* path, int flags,
                  uv_fs_cb cb);
int uv_fs_opendir(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb);
int uv_fs_readdir(uv_loop_t* loop, uv_fs_t* req, uv_dir_t* dir, uv_fs_cb cb);
int uv_fs_closedir(uv_loop_t* loop, uv_fs_t* req, uv_dir_t* dir, uv_fs_cb cb);
int uv_fs_scandir_next(uv_fs_t* req, uv_dirent_t* entry);

uv_fs_type uv_fs_get_type(const uv_fs_t* req);
ssize_t uv_fs_get_result(const uv_fs_t* req);
void* uv_fs_get_ptr(const uv_fs_t* req);
const char* uv_fs_get_path(const uv_fs_t* req);
uv_stat_t* uv_fs_get_statbuf(uv_fs_t* req);
int uv_fs_get_system_error(const uv_fs_t* req);
