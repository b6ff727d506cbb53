/**
 * @file
 * @brief 演示：并行的 cksum。按参数的顺序，打印每个文件的校验和、字节数和名字。
 *
 * 每个文件是一串请求：取属性，打开，反复地读一块、算一块，关闭。同时最多处理 WINDOW 个文件，
 * 所以内存和描述符的用量与文件的大小、个数都无关。参数“-”表示标准输入；没有参数时，
 * 拿本阶段的源码来算。
 *
 * 只用到公开接口。除了 sum_chunk，所有函数都在循环线程里执行。
 */
#include <glob.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <uv.h>

#define WINDOW 32 /**< 已经开始、还没打印的文件最多有几个 */
#define CHUNK_SIZE (128 << 10) /**< 一次读多少字节 */

/** 一个文件处理到了哪一步。 */
enum state {
  RUNNING,   /**< 有一个请求在途 */
  POSTPONED, /**< 不能和别的文件一起处理，等着轮到它 */
  FINISHED,  /**< 有了结果，等着打印 */
};

/** 一个文件。它同一时刻至多有一个请求在途，所以不需要锁。 */
struct job {
  const char* name; /**< 命令行上的名字 */
  enum state state; /**< 处理到了哪一步 */
  bool is_alone;    /**< 是否正在单独处理 */
  int error;        /**< 遇到的第一个错误 */
  uv_file file;     /**< 打开的描述符 */
  uint32_t crc;     /**< 已读部分的 CRC */
  uint64_t size;    /**< 已读部分的字节数 */
  uv_fs_t fs;       /**< 文件请求，每一步都用它 */
  uv_work_t work;   /**< 计算请求 */
  uv_buf_t chunk;   /**< 刚读到的一块 */
};

static uv_loop_t loop;          /**< 事件循环 */
static struct job jobs[WINDOW]; /**< 第 i 个文件用 jobs[i % WINDOW] */
static char buffers[WINDOW][CHUNK_SIZE]; /**< 每个 job 一块 */
static char** names;                     /**< 要处理的文件 */
static size_t total;                     /**< 一共几个 */
static size_t started;                   /**< 已经开始了几个 */
static size_t printed;                   /**< 已经打印了几个 */
static size_t running;                   /**< 几个有请求在途 */
static int exit_code;                    /**< 有文件读不了，就是 1 */
static uint32_t crc_table[256]; /**< 每个字节值对 CRC 的贡献 */

/** 遇到没法继续的错误，就说明原因，然后退出。 */
static void check(int err, const char* what) {
  if (err != 0) {
    fprintf(stderr, "cksum：%s失败：%s\n", what, uv_strerror(err));
    exit(1);
  }
}

/** 按 POSIX 规定的多项式算出 crc_table。 */
static void make_crc_table(void) {
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t crc = byte << 24;
    for (int bit = 0; bit < 8; bit++)
      crc = crc << 1 ^ (crc >> 31 ? 0x04C11DB7 : 0);
    crc_table[byte] = crc;
  }
}

/** 把一个字节算进 CRC。 */
static uint32_t crc_add(uint32_t crc, uint8_t byte) {
  return crc << 8 ^ crc_table[crc >> 24 ^ byte];
}

/** 最终的校验和：把长度也算进去，再按位取反。 */
static uint32_t checksum(const struct job* job) {
  uint32_t crc = job->crc;
  for (uint64_t size = job->size; size != 0; size >>= 8)
    crc = crc_add(crc, size & 0xFF);
  return ~crc;
}

/** 这个文件是不是标准输入。 */
static bool is_stdin(const struct job* job) {
  return strcmp(job->name, "-") == 0;
}

/** 这个文件暂时或永远不再有请求在途。 */
static void stop(struct job* job, enum state state) {
  job->state = state;
  running--;
}

/** 取走文件请求的结果，并清理请求。 */
static ssize_t take_result(uv_fs_t* req) {
  ssize_t result = req->result;
  uv_fs_req_cleanup(req);
  return result;
}

/** 关闭完毕，这个文件就做完了。 */
static void on_close(uv_fs_t* req) {
  struct job* job = req->data;
  int err = (int)take_result(req);

  if (job->error == 0)
    job->error = err;
  stop(job, FINISHED);
}

/** 读到了末尾或者出了错：关闭文件。 */
static void close_file(struct job* job, int error) {
  job->error = error;
  if (is_stdin(job))
    stop(job, FINISHED);
  else
    check(uv_fs_close(&loop, &job->fs, job->file, on_close), "提交请求");
}

static void on_read(uv_fs_t* req);

/** 读下一块。 */
static void read_chunk(struct job* job) {
  job->chunk = uv_buf_init(buffers[job - jobs], CHUNK_SIZE);
  check(uv_fs_read(&loop, &job->fs, job->file, &job->chunk, 1, -1, on_read),
        "提交请求");
}

/**
 * 把刚读到的一块算进 CRC。
 * @context 工作线程，不持锁。
 */
static void sum_chunk(uv_work_t* req) {
  struct job* job = req->data;
  uint32_t crc = job->crc;

  for (size_t i = 0; i < job->chunk.len; i++)
    crc = crc_add(crc, job->chunk.base[i]);
  job->crc = crc;
  job->size += job->chunk.len;
}

/** 算完一块，接着读。 */
static void on_summed(uv_work_t* req, int status) {
  check(status, "计算");
  read_chunk(req->data);
}

/** 读到一块，就交给线程池去算。 */
static void on_read(uv_fs_t* req) {
  struct job* job = req->data;
  ssize_t size = take_result(req);

  if (size > 0) {
    job->chunk.len = size;
    check(uv_queue_work(&loop, &job->work, sum_chunk, on_summed), "提交请求");
  } else {
    close_file(job, (int)size);
  }
}

/** 打开了就开始读。描述符不够用，就等别的文件都关了再试一次。 */
static void on_open(uv_fs_t* req) {
  struct job* job = req->data;
  int result = (int)take_result(req);
  bool lacks_descriptors = result == UV_EMFILE || result == UV_ENFILE;

  if (result >= 0) {
    job->file = result;
    read_chunk(job);
  } else if (lacks_descriptors && !job->is_alone) {
    stop(job, POSTPONED);
  } else {
    job->error = result;
    stop(job, FINISHED);
  }
}

/** 打开文件。标准输入是现成的，直接读。 */
static void open_file(struct job* job) {
  if (is_stdin(job))
    read_chunk(job);
  else
    check(uv_fs_open(&loop, &job->fs, job->name, O_RDONLY, 0, on_open),
          "提交请求");
}

/** 只有普通文件可以抢先读。管道和终端可能无限期地占住线程，读走的内容也放不回去。 */
static void on_stat(uv_fs_t* req) {
  bool is_special = req->result == 0 && !S_ISREG(req->statbuf.st_mode);

  uv_fs_req_cleanup(req);
  if (is_special)
    stop(req->data, POSTPONED);
  else
    open_file(req->data); /* 取不到属性的，让打开这一步去报错。 */
}

/** 开始处理一个文件。 */
static void start(struct job* job, const char* name) {
  *job = (struct job){
      .name = name, .file = STDIN_FILENO, .fs.data = job, .work.data = job};
  running++;
  if (is_stdin(job))
    stop(job, POSTPONED);
  else
    check(uv_fs_stat(&loop, &job->fs, name, on_stat), "提交请求");
}

/** 单独处理一个被推迟的文件。 */
static void resume_alone(struct job* job) {
  job->state = RUNNING;
  job->is_alone = true;
  running++;
  open_file(job);
}

/** 检查对标准输出的一次操作：结果送不出去，再算也没有意义。 */
static void check_output(int result) {
  check(result < 0 ? -errno : 0, "写标准输出");
}

/** 打印一个文件的结果。 */
static void print(const struct job* job) {
  if (job->error == 0) {
    check_output(printf("%" PRIu32 " %" PRIu64 " %s\n", checksum(job),
                        job->size, job->name));
  } else {
    check_output(fflush(stdout));
    fprintf(stderr, "cksum：读不了 %s：%s\n", job->name,
            uv_strerror(job->error));
    exit_code = 1;
  }
}

/** 处理所有文件。窗口里最早的那个文件打印了，才放一个新的进来。 */
static void sum_files(void) {
  while (printed < total) {
    for (; started < total && started - printed < WINDOW; started++)
      start(&jobs[started % WINDOW], names[started]);

    struct job* oldest = &jobs[printed % WINDOW];
    if (oldest->state == FINISHED) {
      print(oldest);
      printed++;
    } else if (oldest->state == POSTPONED && running == 0) {
      resume_alone(oldest);
    } else {
      uv_run(&loop, UV_RUN_ONCE);
    }
  }
}

/** 标准描述符要是关着，循环就会拿到它的编号。用一个方向相反的 /dev/null 占住，读写照样报错。 */
static void reserve_standard_descriptors(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0)
      open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/** 改为处理和本文件在同一个目录里的 C 文件。 */
static void choose_own_sources(void) {
  static glob_t found;
  char pattern[sizeof(__FILE__)] = __FILE__;

  memcpy(pattern + sizeof(pattern) - sizeof("demo.c"), "*.c", sizeof("*.c"));
  check(glob(pattern, GLOB_NOCHECK, NULL, &found) != 0 ? UV_ENOMEM : 0,
        "列出源码");
  names = found.gl_pathv;
  total = found.gl_pathc;
  puts("没有给出文件，就拿本阶段的源码来算（校验和、字节数、文件名）：");
}

/** 演示的入口。 */
int main(int argc, char** argv) {
  int first = argc > 1 && strcmp(argv[1], "--") == 0 ? 2 : 1;

  reserve_standard_descriptors();
  names = argv + first;
  total = argc - first;
  if (total == 0)
    choose_own_sources();

  make_crc_table();
  check(uv_loop_init(&loop), "创建事件循环");
  sum_files();
  check(uv_loop_close(&loop), "关闭事件循环");
  check_output(fflush(stdout));
  return exit_code;
}
