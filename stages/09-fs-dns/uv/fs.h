/**
 * @file
 * @brief 文件操作的公开接口。
 *
 * 每个函数都有两种用法。给了回调，请求交给线程池，返回 0 或提交失败的错误码。回调是 NULL，
 * 就在调用者的线程里当场执行，直接返回结果；这时用不到循环，loop 可以是 NULL。
 * 两种用法的结果都在 result 里，用完都要调用 uv_fs_req_cleanup。
 */
#pragma once

#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

#include <uv/fs_ops.h>
#include <uv/req.h>

#define UV_FS_O_RDONLY O_RDONLY       /**< 只读 */
#define UV_FS_O_WRONLY O_WRONLY       /**< 只写 */
#define UV_FS_O_RDWR O_RDWR           /**< 读写 */
#define UV_FS_O_APPEND O_APPEND       /**< 总是写到末尾 */
#define UV_FS_O_CREAT O_CREAT         /**< 不存在就创建 */
#define UV_FS_O_EXCL O_EXCL           /**< 创建时不许已经存在 */
#define UV_FS_O_TRUNC O_TRUNC         /**< 清空原有的内容 */
#define UV_FS_O_DIRECTORY O_DIRECTORY /**< 必须是目录 */
#define UV_FS_O_NOFOLLOW O_NOFOLLOW   /**< 不跟随符号链接 */
#define UV_FS_O_NOCTTY O_NOCTTY       /**< 不把终端当作控制终端 */
#define UV_FS_O_NONBLOCK O_NONBLOCK   /**< 非阻塞；对普通文件无效 */
#define UV_FS_O_SYNC O_SYNC   /**< 每次写都等数据和元数据落盘 */
#define UV_FS_O_DSYNC O_DSYNC /**< 每次写都等数据落盘 */

typedef int uv_file;            /**< 文件描述符 */
typedef struct uv_fs_s uv_fs_t; /**< 文件请求 */

/** 文件操作完成时的回调，在循环线程里执行。 */
typedef void (*uv_fs_cb)(uv_fs_t* req);

/** 一段内存。布局和 struct iovec 相同，可以直接交给内核。 */
typedef struct uv_buf_t {
  char* base; /**< 起点 */
  size_t len; /**< 字节数 */
} uv_buf_t;

/** 一个时刻。 */
typedef struct {
  long tv_sec;  /**< 从 1970 年起的秒数 */
  long tv_nsec; /**< 不足一秒的纳秒数 */
} uv_timespec_t;

/** 文件的属性。字段的含义同 struct stat。 */
typedef struct {
  uint64_t st_dev;           /**< 所在的设备 */
  uint64_t st_mode;          /**< 类型和权限 */
  uint64_t st_nlink;         /**< 硬链接数 */
  uint64_t st_uid;           /**< 所有者 */
  uint64_t st_gid;           /**< 所属的组 */
  uint64_t st_rdev;          /**< 设备文件代表的设备 */
  uint64_t st_ino;           /**< inode 编号 */
  uint64_t st_size;          /**< 字节数 */
  uint64_t st_blksize;       /**< 适合读写的块大小 */
  uint64_t st_blocks;        /**< 占用了多少个 512 字节的块 */
  uint64_t st_flags;         /**< 在 Linux 上总是 0 */
  uint64_t st_gen;           /**< 在 Linux 上总是 0 */
  uv_timespec_t st_atim;     /**< 上次读的时刻 */
  uv_timespec_t st_mtim;     /**< 上次修改内容的时刻 */
  uv_timespec_t st_ctim;     /**< 上次修改属性的时刻 */
  uv_timespec_t st_birthtim; /**< 创建的时刻；有的文件系统不记录 */
} uv_stat_t;

/**
 * 文件请求，内存由使用者提供。
 *
 * 字段不用锁保护，请求同一时刻只有一个主人：执行时是工作线程，此前和此后是循环线程。
 * work_req 例外，见 uv__work。
 */
struct uv_fs_s {
  UV_REQ_FIELDS
  uv_fs_type fs_type; /**< 哪一种操作 */
  uv_loop_t* loop;    /**< 提交到了哪个循环 */
  uv_fs_cb cb;        /**< 回调；同步执行时是 NULL */
  ssize_t result;     /**< 描述符、字节数或 0；负数是错误码 */
  void* ptr;          /**< 取属性成功时指向 statbuf，否则是 NULL */
  const char* path;   /**< 操作的路径，没有就是 NULL */
  uv_stat_t statbuf;  /**< 取到的属性 */

  /* 以下是私有的。 */
  struct uv__fs_args args; /**< 参数 */
  char* heap_paths;        /**< 路径的副本 */
  uv_buf_t* heap_bufs;     /**< bufs 的副本，段数多时用 */
  uv_buf_t small_bufs[4];  /**< bufs 的副本，段数少时用 */
};

uv_buf_t uv_buf_init(char* base, unsigned int len);
void uv_fs_req_cleanup(uv_fs_t* req);

int uv_fs_open(uv_loop_t* loop, uv_fs_t* req, const char* path, int flags,
               int mode, uv_fs_cb cb);
int uv_fs_close(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_fs_cb cb);
int uv_fs_read(uv_loop_t* loop, uv_fs_t* req, uv_file file,
               const uv_buf_t bufs[], unsigned int nbufs, int64_t offset,
               uv_fs_cb cb);
int uv_fs_write(uv_loop_t* loop, uv_fs_t* req, uv_file file,
                const uv_buf_t bufs[], unsigned int nbufs, int64_t offset,
                uv_fs_cb cb);
int uv_fs_fsync(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_fs_cb cb);
int uv_fs_stat(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb);
int uv_fs_fstat(uv_loop_t* loop, uv_fs_t* req, uv_file file, uv_fs_cb cb);
int uv_fs_unlink(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb);
int uv_fs_rename(uv_loop_t* loop, uv_fs_t* req, const char* path,
                 const char* new_path, uv_fs_cb cb);
int uv_fs_mkdir(uv_loop_t* loop, uv_fs_t* req, const char* path, int mode,
                uv_fs_cb cb);
int uv_fs_rmdir(uv_loop_t* loop, uv_fs_t* req, const char* path, uv_fs_cb cb);
