/* 像 Node 的 readFile 那样读一个小文件：open、fstat、read、close，四个请求算一个任务。 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <driver.h>

static char path[] = "/tmp/uvpool-bench-XXXXXX";
static char content[1024];
static uint64_t deadline;
static long started, finished;

struct reader {
  uv_fs_t req;
  uv_file file;
  char data[sizeof(content)];
};

static void advance(uv_fs_t* req);

static int begin(uv_loop_t* loop, struct reader* reader) {
  started++;
  reader->data[0] = '\0';
  return uv_fs_open(loop, &reader->req, path, O_RDONLY, 0, advance);
}

/* 核对刚做完的那一步，发出下一步。 */
static int next_step(struct reader* reader) {
  uv_fs_t* req = &reader->req;
  uv_buf_t buf = uv_buf_init(reader->data, sizeof(reader->data));

  switch (req->fs_type) {
    case UV_FS_OPEN:
      reader->file = (uv_file)req->result;
      return uv_fs_fstat(req->loop, req, reader->file, advance);
    case UV_FS_FSTAT:
      require(req->statbuf.st_size == sizeof(content), "文件的大小不对");
      return uv_fs_read(req->loop, req, reader->file, &buf, 1, 0, advance);
    case UV_FS_READ:
      require(memcmp(buf.base, content, buf.len) == 0, "读到的内容不对");
      return uv_fs_close(req->loop, req, reader->file, advance);
    default:
      finished++;
      return uv_hrtime() < deadline ? begin(req->loop, reader) : 0;
  }
}

static void advance(uv_fs_t* req) {
  require(req->result >= 0, "文件操作失败");
  uv_fs_req_cleanup(req);
  require(next_step((struct reader*)req) == 0, "提交失败");
}

static void create_file(void) {
  int file = mkstemp(path);

  memset(content, 'x', sizeof(content));
  require(file >= 0 && write(file, content, sizeof(content)) == sizeof(content),
          "无法在 /tmp 里创建文件");
  close(file);
}

static long read_files(int in_flight) {
  static struct reader readers[WINDOW];

  create_file();
  /* 多线程的进程扩充描述符表要等十几毫秒，先扩好。 */
  close(fcntl(STDOUT_FILENO, F_DUPFD, 2 * WINDOW));
  deadline = deadline_after(200);
  start_clocks();
  for (int i = 0; i < in_flight; i++)
    require(begin(uv_default_loop(), &readers[i]) == 0, "提交失败");
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  stop_clocks();
  unlink(path);
  require(finished == started, "有请求没有得到回调");
  return finished;
}

WORKLOAD(file1) {
  return read_files(1);
}

WORKLOAD(file64) {
  return read_files(WINDOW);
}
