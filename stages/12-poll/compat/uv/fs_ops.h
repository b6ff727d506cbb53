/**
 * @file
 * @brief 有哪些文件操作，它们带哪些参数。
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/** 文件操作的种类，取值与 libuv 一致。 */
typedef enum {
  UV_FS_UNKNOWN = -1, /**< 不是任何一种 */
  UV_FS_CUSTOM,       /**< 没有用到 */
  UV_FS_OPEN,         /**< uv_fs_open */
  UV_FS_CLOSE,        /**< uv_fs_close */
  UV_FS_READ,         /**< uv_fs_read */
  UV_FS_WRITE,        /**< uv_fs_write */
  UV_FS_SENDFILE,     /**< uv_fs_sendfile */
  UV_FS_STAT,         /**< uv_fs_stat */
  UV_FS_LSTAT,        /**< uv_fs_lstat */
  UV_FS_FSTAT,        /**< uv_fs_fstat */
  UV_FS_FTRUNCATE,    /**< uv_fs_ftruncate */
  UV_FS_UTIME,        /**< uv_fs_utime */
  UV_FS_FUTIME,       /**< uv_fs_futime */
  UV_FS_ACCESS,       /**< uv_fs_access */
  UV_FS_CHMOD,        /**< uv_fs_chmod */
  UV_FS_FCHMOD,       /**< uv_fs_fchmod */
  UV_FS_FSYNC,        /**< uv_fs_fsync */
  UV_FS_FDATASYNC,    /**< uv_fs_fdatasync */
  UV_FS_UNLINK,       /**< uv_fs_unlink */
  UV_FS_RMDIR,        /**< uv_fs_rmdir */
  UV_FS_MKDIR,        /**< uv_fs_mkdir */
  UV_FS_MKDTEMP,      /**< uv_fs_mkdtemp */
  UV_FS_RENAME,       /**< uv_fs_rename */
  UV_FS_SCANDIR,      /**< uv_fs_scandir */
  UV_FS_LINK,         /**< uv_fs_link */
  UV_FS_SYMLINK,      /**< uv_fs_symlink */
  UV_FS_READLINK,     /**< uv_fs_readlink */
  UV_FS_CHOWN,        /**< uv_fs_chown */
  UV_FS_FCHOWN,       /**< uv_fs_fchown */
  UV_FS_REALPATH,     /**< uv_fs_realpath */
  UV_FS_COPYFILE,     /**< uv_fs_copyfile */
  UV_FS_LCHOWN,       /**< uv_fs_lchown */
  UV_FS_OPENDIR,      /**< uv_fs_opendir */
  UV_FS_READDIR,      /**< uv_fs_readdir */
  UV_FS_CLOSEDIR,     /**< uv_fs_closedir */
  UV_FS_STATFS,       /**< uv_fs_statfs */
  UV_FS_MKSTEMP,      /**< uv_fs_mkstemp */
  UV_FS_LUTIME,       /**< uv_fs_lutime */
} uv_fs_type;

/** 一次文件操作的参数。每种操作只用其中几个，其余的是 0。 */
struct uv__fs_args {
  const char* path;            /**< 路径 */
  const char* new_path;        /**< 第二个路径 */
  int file;                    /**< 描述符 */
  int flags;                   /**< 打开或复制的方式 */
  int mode;                    /**< 权限 */
  int source;                  /**< 从哪个描述符复制 */
  const struct uv_buf_t* bufs; /**< 读写哪几段内存 */
  unsigned nbufs;              /**< 一共几段 */
  int64_t offset; /**< 文件里的位置；在 scandir 的结果里，是下一项的序号 */
  size_t length;        /**< 复制多少字节 */
  uid_t uid;            /**< 所有者 */
  gid_t gid;            /**< 所属的组 */
  double atime;         /**< 上次读的时刻 */
  double mtime;         /**< 上次修改的时刻 */
  struct uv_dir_s* dir; /**< 打开着的目录 */
};
