#include <fcntl.h>

#include <files.h>

static const char topic[] = "文件与随机数";

/* 每个 fs 函数都用一次。 */
static void use_a_file(void) {
  char text[8] = "";
  uv_buf_t out[] = {uv_buf_init("he", 2), uv_buf_init("llo", 3)};
  uv_buf_t in = uv_buf_init(text, sizeof(text) - 1);

  must(outcome(uv_fs_mkdir(LOOP, &req, "d", 0700, callback)));
  int fd = (int)outcome(
      uv_fs_open(LOOP, &req, "d/a", O_RDWR | O_CREAT, 0600, callback));
  must(outcome(uv_fs_write(LOOP, &req, fd, out, 2, -1, callback)));
  must(outcome(uv_fs_fsync(LOOP, &req, fd, callback)));
  must(outcome(uv_fs_read(LOOP, &req, fd, &in, 1, 1, callback)));
  say("%s", text);
  must(outcome(uv_fs_fstat(LOOP, &req, fd, callback)));
  say("%d 字节", (int)req.statbuf.st_size);
  must(outcome(uv_fs_close(LOOP, &req, fd, callback)));
  must(outcome(uv_fs_rename(LOOP, &req, "d/a", "d/b", callback)));
  must(outcome(uv_fs_stat(LOOP, &req, "d/b", callback)));
  must(outcome(uv_fs_unlink(LOOP, &req, "d/b", callback)));
  must(outcome(uv_fs_rmdir(LOOP, &req, "d", callback)));
}

SAME(fs_async, "异步地建、写、读、改名、删", "ello，5 字节，11 次回调") {
  callback = count;
  use_a_file();
  say("%d 次回调", callbacks);
}

SAME(fs_sync, "同步地做一遍", "ello，5 字节，0 个线程") {
  use_a_file();
  say("%d 个线程", count_threads());
}

SAME(fs_errors, "文件不存在、目录已存在、描述符无效", "ENOENT，EEXIST，EBADF") {
  callback = count;
  say("%s", code(outcome(uv_fs_stat(LOOP, &req, "nothing", callback))));
  say("%s", code(outcome(uv_fs_mkdir(LOOP, &req, ".", 0700, callback))));
  say("%s", code(outcome(uv_fs_close(LOOP, &req, -1, callback))));
}

static void say_result(uv_fs_t* request) {
  say("%s 得到 %s", request->path, code(request->result));
  uv_fs_req_cleanup(request);
}

SAME(fs_copies_path, "提交 stat 之后改写路径", ". 得到 0") {
  char path[] = ".";
  hold_workers(4);
  must(uv_fs_stat(LOOP, &req, path, say_result));
  path[0] = 'x';
  release_workers();
  run_loop();
}

SAME(fs_cancel, "取消排队中的 stat", "0，. 得到 ECANCELED") {
  hold_workers(4);
  must(uv_fs_stat(LOOP, &req, ".", say_result));
  say("%s", code(uv_cancel((uv_req_t*)&req)));
  release_workers();
  run_loop();
}

DIFFERENT(cancel_sync, "取消同步执行过的请求", "EBUSY", "段错误") {
  must(uv_fs_stat(LOOP, &req, ".", NULL));
  say("%s", code(uv_cancel((uv_req_t*)&req)));
}

static void say_first(uv_fs_t* request) {
  if (callbacks++ == 0)
    say("%s 先完成", request->fs_type == UV_FS_READ ? "read" : "stat");
  uv_fs_req_cleanup(request);
  free(request);
}

/* 文件操作不算慢任务，没有上限：不放走一个 read，stat 就轮不到。 */
SAME(reads_stall_stat, "四个 read 都阻塞着，再提交 stat", "read 先完成") {
  char bytes[4];
  int ends[2];

  must(pipe(ends));
  for (int i = 0; i < 4; i++) {
    uv_buf_t buf = uv_buf_init(&bytes[i], 1);
    must(
        uv_fs_read(LOOP, malloc(sizeof(req)), ends[0], &buf, 1, -1, say_first));
  }
  must(uv_fs_stat(LOOP, malloc(sizeof(req)), ".", say_first));
  settle();
  uv_run(LOOP, UV_RUN_NOWAIT);
  close(ends[1]);
  run_loop();
}

static void say_random(uv_random_t* request, int status, void* buf,
                       size_t size) {
  static const char zeros[32];
  (void)request;
  say("%s %s", code(status), memcmp(buf, zeros, size) ? "已填" : "未填");
}

SAME(random, "取两次随机数，取消第一次", "ECANCELED 未填，0 已填") {
  static char bytes[2][32];
  uv_random_t reqs[2];

  hold_workers(4);
  for (int i = 0; i < 2; i++)
    must(uv_random(LOOP, &reqs[i], bytes[i], sizeof(bytes[i]), 0, say_random));
  must(uv_cancel((uv_req_t*)&reqs[0]));
  release_workers();
  run_loop();
}

SAME(random_sync, "同步取随机数；flags 不是 0", "0 已填，EINVAL") {
  char bytes[32] = "";
  say_random(NULL, uv_random(NULL, NULL, bytes, 32, 0, NULL), bytes, 32);
  say("%s", code(uv_random(NULL, NULL, bytes, 32, 1, NULL)));
}

SAME(random_ignores_req, "同步取随机数时，请求正在途中", "0，0 已填") {
  static char bytes[2][32];
  uv_random_t request;

  hold_workers(4);
  must(uv_random(LOOP, &request, bytes[0], 32, 0, say_random));
  say("%s", code(uv_random(LOOP, &request, bytes[1], 32, 0, NULL)));
  release_workers();
  run_loop();
}

SAME(fs_one_empty_buf, "读目录、写满了的设备，长度都是 0", "EISDIR，ENOSPC") {
  uv_buf_t empty = uv_buf_init("", 0);
  int directory = open(".", O_RDONLY), full = open("/dev/full", O_WRONLY);
  say("%s", code(uv_fs_read(LOOP, &req, directory, &empty, 1, -1, NULL)));
  say("%s", code(uv_fs_write(LOOP, &req, full, &empty, 1, -1, NULL)));
}

DIFFERENT(fs_many_empty_bufs, "写 1024 个空段，再写 abc", "3 字节", "0 字节") {
  static uv_buf_t bufs[1025] = {[1024] = {"abc", 3}};
  int file = open("a", O_WRONLY | O_CREAT, 0600);
  say("%d 字节", uv_fs_write(LOOP, &req, file, bufs, 1025, 0, NULL));
}

/* libuv 用 assert 检查路径，所以要看它是怎样构建的。 */
DIFFERENT(fs_null_path, "同步地打开路径 NULL", "EINVAL", "EFAULT|中止") {
  say("%s", code(uv_fs_open(LOOP, &req, NULL, O_RDONLY, 0, NULL)));
}
