/**
 * @file
 * @brief 让 statx 在每种 libc 上都可用。1.2.5 之前的 musl 没有它，就照内核的接口补上。
 */
#pragma once

#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/** @cond */
#ifndef STATX_BTIME
enum { STATX_BASIC_STATS = 0x7ff, STATX_BTIME = 0x800 };

struct statx_timestamp {
  int64_t tv_sec;
  uint32_t tv_nsec, unused;
};

struct statx {
  uint32_t stx_mask, stx_blksize;
  uint64_t stx_attributes;
  uint32_t stx_nlink, stx_uid, stx_gid;
  uint16_t stx_mode, padding;
  uint64_t stx_ino, stx_size, stx_blocks, stx_attributes_mask;
  struct statx_timestamp stx_atime, stx_btime, stx_ctime, stx_mtime;
  uint32_t stx_rdev_major, stx_rdev_minor, stx_dev_major, stx_dev_minor;
  uint64_t unused[14];
};

#define statx(...) syscall(SYS_statx, __VA_ARGS__)
#endif
/** @endcond */
