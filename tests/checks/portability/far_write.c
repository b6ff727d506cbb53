/* 异步地在 4 GiB 处写一次，再看文件的开头和大小。只用装好的库和 uvpool.pc 给的选项。 */
#include <stdio.h>
#include <sys/stat.h>

#include <uv.h>

int main(void) {
  char head[5] = "";
  const uv_buf_t first = {"HEAD", 4}, last = {"tail", 4}, back = {head, 4};
  uv_file file = fileno(tmpfile());
  struct stat status = {0};
  uv_fs_t req;

  uv_fs_write(NULL, &req, file, &first, 1, 0, NULL);
  uv_fs_write(uv_default_loop(), &req, file, &last, 1, 1LL << 32,
              uv_fs_req_cleanup);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  uv_fs_read(NULL, &req, file, &back, 1, 0, NULL);
  uv_fs_fstat(NULL, &req, file, NULL);
  fstat(file, &status);
  printf("%s %lld %lld\n", head, (long long)req.statbuf.st_size,
         (long long)status.st_size);
  return req.statbuf.st_mtim.tv_nsec != status.st_mtim.tv_nsec;
}
