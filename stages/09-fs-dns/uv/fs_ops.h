/**
 * @file
 * @brief 有哪些文件操作，它们带哪些参数。
 */
#pragma once

#include <stdint.h>

/** 文件操作的种类，取值与 libuv 一致。 */
typedef enum {
  UV_FS_UNKNOWN = -1, /**< 不是任何一种 */
  UV_FS_OPEN = 1,     /**< uv_fs_open */
  UV_FS_CLOSE = 2,    /**< uv_fs_close */
  UV_FS_READ = 3,     /**< uv_fs_read */
  UV_FS_WRITE = 4,    /**< uv_fs_write */
  UV_FS_STAT = 6,     /**< uv_fs_stat */
  UV_FS_FSTAT = 8,    /**< uv_fs_fstat */
  UV_FS_FSYNC = 15,   /**< uv_fs_fsync */
  UV_FS_UNLINK = 17,  /**< uv_fs_unlink */
  UV_FS_RMDIR = 18,   /**< uv_fs_rmdir */
  UV_FS_MKDIR = 19,   /**< uv_fs_mkdir */
  UV_FS_RENAME = 21,  /**< uv_fs_rename */
} uv_fs_type;

/** 一次文件操作的参数。每种操作只用其中几个，其余的是 0。 */
struct uv__fs_args {
  const char* path;            /**< 路径 */
  const char* new_path;        /**< 改名后的路径 */
  int file;                    /**< 描述符 */
  int flags;                   /**< 打开的方式 */
  int mode;                    /**< 新文件的权限 */
  const struct uv_buf_t* bufs; /**< 读写哪几段内存 */
  unsigned nbufs;              /**< 一共几段 */
  int64_t offset; /**< 从哪里读写；负数表示当前位置 */
};
