/**
 * @file
 * @brief 记录文件的格式：一个文件头，后面是按提交顺序排列的记录。
 *
 * 每个启动了线程池的进程写一个文件。时刻是 CLOCK_MONOTONIC 的纳秒数，0 表示还没发生。
 * command/records.py 按同样的布局来读；布局变了，就要增加 TRACE_VERSION。
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/** 格式的版本。 */
#define TRACE_VERSION 1

/** libuv 最多有这么多工作线程。 */
#define TRACE_MAX_WORKERS 1024

/** 最多分辨这么多种 uv_queue_work 的任务。 */
#define TRACE_MAX_NAMES 256

/** 一个请求。有 ended 而没有 started，就是被取消了。 */
struct trace_record {
  uint64_t queued;  /**< 入队的时刻 */
  uint64_t started; /**< 被工作线程取走的时刻 */
  uint64_t ended;   /**< 做完或者被取消的时刻 */
  uint16_t computing; /**< 采样时见到它在计算的次数，由 uvpool 命令填写 */
  uint16_t blocked; /**< 见到它阻塞着的次数 */
  int32_t fd; /**< 没有路径的文件操作所用的描述符，否则是 -1 */
  uint16_t worker; /**< 工作线程的编号，从 1 数起 */
  uint16_t type;   /**< 请求的 type */
  uint16_t subtype; /**< 文件操作的 fs_type，或者任务在 names 里的下标 */
  uint16_t length; /**< text 的字节数；下一条记录按 8 字节对齐 */
  char text[];     /**< 路径、主机名或地址 */
};

/** 一个工作线程。 */
struct trace_worker {
  uint64_t tid; /**< 内核里的线程号 */
  _Atomic uint64_t record; /**< 正在执行的请求在文件里的位置，闲着时是 0 */
  uint64_t on_cpu;       /**< 用掉的 CPU 时间，由 uvpool 命令填写 */
  uint64_t awaiting_cpu; /**< 能运行却在等 CPU 的时间 */
};

/** 一种任务的来历。 */
struct trace_name {
  char file[64];    /**< 代码在哪个文件里 */
  char symbol[184]; /**< 函数名、虚表的名字，或者 Node 给它的标签；可以是空的 */
  uint64_t offset;  /**< 代码在文件里的位置 */
};

/** 文件头。 */
struct trace_header {
  char magic[8];            /**< "uvptrace" */
  _Atomic uint32_t version; /**< 最后写入；还是 0，文件头就没写完 */
  uint32_t pid;             /**< 进程号 */
  uint32_t nthreads;        /**< 工作线程数 */
  uint32_t cores;           /**< 进程可以用几个核 */
  uint64_t began;           /**< 线程池启动的时刻 */
  uint64_t seen_alive; /**< uvpool 命令最后一次见到进程活着的时刻 */
  uint64_t stopped;    /**< 停止记录的时刻 */
  uint64_t error;      /**< 停止的原因，一个 errno */
  uint64_t dropped;    /**< 停止之后又来了多少请求 */
  _Atomic uint64_t used; /**< 写完整的记录到哪里为止 */
  char command[256];     /**< 命令行的开头 */

  struct trace_worker workers[TRACE_MAX_WORKERS]; /**< 各个工作线程 */
  struct trace_name names[TRACE_MAX_NAMES]; /**< 第 0 项空着，表示不知道 */
};
