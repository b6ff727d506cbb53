#include <fcntl.h>

#include <kit.h>

static const char topic[] = "文件";

static uv_fs_t req;
static int callbacks;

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

DIFFERENT(fs_many_empty_bufs, "写 1024 个空段，再写 abc", "3 字节", "0 字节") {
  static uv_buf_t bufs[1025] = {[1024] = {"abc", 3}};
  int file = open("a", O_WRONLY | O_CREAT, 0600);
  say("%d 字节", uv_fs_write(LOOP, &req, file, bufs, 1025, 0, NULL));
}

/* libuv 用 assert 检查路径，所以要看它是怎样构建的。 */
DIFFERENT(fs_null_path, "同步地打开路径 NULL", "EINVAL", "EFAULT|中止") {
  say("%s", code(uv_fs_open(LOOP, &req, NULL, O_RDONLY, 0, NULL)));
}
