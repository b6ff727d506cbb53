/**
 * @file
 * @brief 记录文件的格式：一个文件头，后面是大小相同的格子，顺序没有意义。
 *
 * 每个启动了线程池的进程写一个文件。时刻是 CLOCK_MONOTONIC 的纳秒数，0 表示还没发生。
 * command/format2.py 按同样的布局来读；布局变了，就要增加 TRACE_VERSION。
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/** 格式的版本。 */
#define TRACE_VERSION 2

/** 一个格子的字节数。格子按它在文件里的位置编号；第 0 格是文件头，所以 0 表示没有。 */
#define TRACE_CELL_SIZE 128

/** 直方图把一个数到它的两倍之间分成几段。 */
#define TRACE_BUCKETS 12

/** 不拿锁写下的时刻，比文件头里的 latest 至多晚这么多纳秒。 */
#define TRACE_MAX_LEAD 10000000

/** 请求的三个阶段。 */
enum trace_phase {
  TRACE_WAIT,   /**< 排队 */
  TRACE_RUN,    /**< 执行 */
  TRACE_RETURN, /**< 等循环线程调用回调 */
  TRACE_PHASES, /**< 阶段的个数 */
};

/** 采样时，一个线程在做什么。 */
enum trace_doing {
  TRACE_COMPUTING,    /**< 在运行，或者在等 CPU */
  TRACE_IO,           /**< 睡在内核里，但不是在 futex 上 */
  TRACE_OTHER_THREAD, /**< 睡在 futex 上 */
  TRACE_ASLEEP,       /**< 睡着，查不到在等什么 */
  TRACE_DOINGS,       /**< 一共几种 */
};

/** 一个请求。文字是 --js 记下的出处，一个 NUL，再加上路径、主机名或地址。 */
struct trace_request {
  uint64_t queued;    /**< 入队的时刻 */
  uint64_t started;   /**< 被工作线程取走的时刻；被取消的是 0 */
  uint64_t ended;     /**< 做完或者被取消的时刻 */
  uint64_t collected; /**< 轮到它的回调的时刻 */
  uint32_t thread;    /**< 提交它的线程 */
  uint32_t parent; /**< 它在哪个请求的回调里提交，就是那个请求的 serial */
  int32_t fd; /**< 没有路径的文件操作所用的描述符，否则是 -1 */
  uint16_t kind;                /**< 种类的编号 */
  uint16_t worker;              /**< 工作线程的编号，从 1 数起 */
  uint32_t doing[TRACE_DOINGS]; /**< 采到它在做各件事的次数 */
};

/** 一个种类从头到尾的合计。任务的文字是代码所在的文件，一个 NUL，再加上符号。 */
struct trace_kind {
  uint16_t number;                /**< 编号，从 0 数起 */
  uint16_t type;                  /**< 请求的 type */
  uint32_t fs_type;               /**< 文件操作的 fs_type */
  uint64_t offset;                /**< 任务的代码在文件里的位置 */
  uint64_t submitted;             /**< 提交了几个 */
  uint64_t cancelled;             /**< 取消了几个 */
  uint64_t doing[TRACE_DOINGS];   /**< 采样 */
  double total[TRACE_PHASES];     /**< 各阶段的时长之和 */
  uint64_t longest[TRACE_PHASES]; /**< 各阶段最长的一次 */
};

/** 直方图的一行：从 2 的 octave 次方纳秒到它的两倍，等分成几段。 */
struct trace_tally {
  uint16_t kind;                  /**< 种类的编号 */
  uint16_t phase;                 /**< 哪个阶段 */
  uint32_t octave;                /**< 哪一行 */
  uint64_t counts[TRACE_BUCKETS]; /**< 落在各段里的次数 */
};

/** 一段时间。 */
struct trace_span {
  uint64_t begin; /**< 开头 */
  uint64_t end;   /**< 结尾 */
};

/** 一段时间里用掉的 CPU，单位是纳秒。 */
struct trace_usage {
  struct trace_span span;   /**< 哪一段 */
  uint64_t process_cpu;     /**< 所有的线程 */
  uint64_t workers_cpu;     /**< 工作线程 */
  uint64_t workers_starved; /**< 工作线程能运行，却在等 CPU */
  uint64_t loop_cpu;        /**< 循环线程 */
  uint64_t loop_starved;    /**< 循环线程在等 CPU */
  uint64_t loop_samples;    /**< 查看了循环线程几次 */
  uint64_t loop_busy;       /**< 其中几次它不在 epoll 里 */
};

/** 格子里放着什么。 */
enum trace_content {
  TRACE_FREE,    /**< 空的 */
  TRACE_TEXT,    /**< 别的格子放不下的文字 */
  TRACE_COMMAND, /**< 文字是命令行 */
  TRACE_REQUEST, /**< request */
  TRACE_KIND,    /**< kind */
  TRACE_TALLY,   /**< tally */
  TRACE_USAGE,   /**< usage */
  TRACE_TOTAL,   /**< usage，从头到尾的 */
};

/** 一个格子。文字靠着它的末尾存放，放不下的接在 more 里。 */
struct trace_cell {
  _Atomic uint8_t content; /**< 放着什么；其余的字段填好了才写它 */
  uint8_t length;          /**< 这一格里有几个字节的文字 */
  uint8_t honours; /**< 这个请求在几个阶段上是同类里最长的 */
  uint8_t is_unsettled; /**< 它回调过了，却还没算进合计 */
  uint32_t serial; /**< 流水号；接着放文字的格子，和开头那一格的相同 */
  uint32_t more; /**< 接着放文字的格子 */
  uint32_t next; /**< 链表里的下一格，读的人用不着 */
  union {
    struct trace_request request; /**< 一个请求 */
    struct trace_kind kind;       /**< 一个种类 */
    struct trace_tally tally;     /**< 直方图的一行 */
    struct trace_usage usage;     /**< 一段时间的 CPU */
  };
};

/** 文件头。 */
struct trace_header {
  char magic[8];            /**< "uvptrace" */
  _Atomic uint32_t version; /**< 最后写入；还是 0，文件头就没写完 */
  uint32_t pid;             /**< 进程号 */
  uint64_t began;           /**< 线程池启动的时刻 */
  uint64_t lifetime;        /**< latest 减去 began，用来发现损坏 */
  uint64_t latest;          /**< 最后一次见到进程活着的时刻 */
  int64_t wall_offset; /**< 时刻加上它，就是 Unix 时间的纳秒数 */
  uint64_t horizon;    /**< 丢掉的细节都不晚于这个时刻 */
  struct trace_span stalls[2]; /**< 排队最久、等循环最久的两段，细节都留着 */
  uint64_t unlisted; /**< 进了合计、却没有分到格子的请求数 */
  uint64_t unrecognised; /**< 连种类也没能记下的请求数 */
  uint32_t cells;        /**< 用到了几格，连同文件头 */
  uint32_t nthreads;     /**< 工作线程数 */
  uint32_t millicores;   /**< 进程可以用几个核，乘以 1000 */
  uint32_t loop_thread;  /**< usage 里的循环线程 */
  uint32_t error; /**< 文件没到上限就加不长了，原因是这个 errno */
};

_Static_assert(sizeof(struct trace_cell) == TRACE_CELL_SIZE, "格子的大小");
_Static_assert(sizeof(struct trace_header) <= TRACE_CELL_SIZE, "文件头占一格");
