/* 其余的接口：文件的属性、链接、临时文件，以及各种文件请求的共同点。 */
#include <sys/statfs.h>
#include <time.h>

#include <both_ways.h>
#include <spies.h>

/* 用 libc 取属性，不跟随符号链接。 */
static struct stat status_of(const char* path) {
  struct stat status;
  assert_ok(lstat(path, &status));
  return status;
}

/* 准备文件 a 和指向它的符号链接 s，返回 a 的描述符。 */
static uv_file set_up_files(bool is_async) {
  set_up(is_async);
  enter_new_directory();
  assert_ok(symlink("a", "s"));
  return create("a", "hello");
}

TEST_BOTH(fs_modes, "能查看、修改权限和文件的长度") {
  uv_file file = set_up_files(n);

  assert_int_equal(FS(access, "a", X_OK), UV_EACCES);
  assert_ok(FS(chmod, "s", 0750));
  assert_ok(FS(access, "a", X_OK));
  assert_int_equal(status_of("a").st_mode, S_IFREG | 0750);
  assert_ok(FS(fchmod, file, 0604));
  assert_int_equal(status_of("a").st_mode, S_IFREG | 0604);

  assert_ok(FS(ftruncate, file, (int64_t)5 << 30));
  assert_int_equal(status_of("a").st_size, (int64_t)5 << 30);
  assert_int_equal(FS(ftruncate, file, -1), UV_EINVAL);
  assert_ok(FS(fdatasync, file));
  assert_int_equal(FS(fdatasync, -1), UV_EBADF);
}

TEST_BOTH(fs_owners,
          "能修改所有者，lchown 不跟随链接；没有特权就得到 UV_EPERM") {
  uv_file file = set_up_files(n);
  bool may = chown("a", 1, 1) == 0;
  int expected = may ? 0 : -errno;

  assert_int_equal(FS(chown, "s", 2, 3), expected);
  assert_int_equal(FS(fchown, file, -1, 4), expected);
  assert_int_equal(FS(lchown, "s", 5, 6), expected);
  assert_int_equal(status_of("a").st_uid, may ? 2 : geteuid());
  assert_int_equal(status_of("a").st_gid, may ? 4 : getegid());
  assert_int_equal(status_of("s").st_uid, may ? 5 : geteuid());
}

#define assert_time(field, seconds, nanoseconds) \
  assert_true((field).tv_sec == (seconds) && (field).tv_nsec == (nanoseconds))

TEST_BOTH(fs_times, "能修改时刻：带小数的、1970 年以前的") {
  uv_file file = set_up_files(n);

  assert_ok(FS(utime, "s", 100.5, -1.25));
  assert_ok(FS(lutime, "s", 7, 8));
  assert_time(status_of("a").st_atim, 100, 500000000);
  assert_time(status_of("a").st_mtim, -2, 750000000);
  assert_time(status_of("s").st_mtim, 8, 0);
  assert_ok(FS(futime, file, 3, 4));
  assert_time(status_of("a").st_mtim, 4, 0);
}

TEST_BOTH(fs_time_overflow, "大得放不下的时刻被拒绝") {
  uv_file file = set_up_files(n);
  assert_int_equal(FS(futime, file, 1e300, 0), UV_EINVAL);
}

TEST_BOTH(fs_links, "能建立和查看链接；读到的路径在 ptr 里") {
  set_up_files(n);
  assert_ok(FS(link, "a", "b"));
  assert_int_equal(status_of("a").st_nlink, 2);
  assert_ok(FS(symlink, "./b", "链接", UV_FS_SYMLINK_DIR));
  assert_ok(FS(lstat, "链接"));
  assert_true(S_ISLNK(fs.statbuf.st_mode));

  assert_ok(FS_KEEP(readlink, "链接"));
  assert_string_equal(fs.ptr, "./b");
  uv_fs_req_cleanup(&fs);
  assert_ok(FS_KEEP(realpath, "链接"));
  assert_string_equal(fs.ptr, realpath("b", (char[PATH_MAX]){0}));
  uv_fs_req_cleanup(&fs);
  assert_int_equal(FS(readlink, "a"), UV_EINVAL);
  assert_int_equal(FS(realpath, "none"), UV_ENOENT);
}

TEST_BOTH(fs_temporary, "临时文件和目录的名字在 path 里，调用者的模板不变") {
  set_up_files(n);
  assert_ok(FS_KEEP(mkdtemp, "dXXXXXX"));
  assert_int_equal(status_of(fs.path).st_mode, S_IFDIR | 0700);
  uv_fs_req_cleanup(&fs);
  assert_int_equal(fcntl(FS_KEEP(mkstemp, "fXXXXXX"), F_GETFD), FD_CLOEXEC);
  assert_int_equal(status_of(fs.path).st_mode, S_IFREG | 0600);
  uv_fs_req_cleanup(&fs);

  assert_int_equal(FS(mkdtemp, "a"), UV_EINVAL);
  assert_int_equal(FS_KEEP(mkstemp, "a"), UV_EINVAL);
  assert_string_equal(fs.path, "");
  uv_fs_req_cleanup(&fs);
}

TEST_BOTH(fs_statfs, "文件系统的属性和 statfs 给出的一致") {
  struct statfs expected;
  set_up(n);
  assert_ok(statfs("/", &expected));
  assert_ok(FS_KEEP(statfs, "/"));

  const uv_statfs_t* got = fs.ptr;
  assert_int_equal(got->f_type, expected.f_type);
  assert_int_equal(got->f_bsize, expected.f_bsize);
  assert_true(got->f_bavail <= got->f_bfree && got->f_bfree <= got->f_blocks);
  uv_fs_req_cleanup(&fs);
  assert_int_equal(FS(statfs, ""), UV_ENOENT);
}

TEST(fs_accessors, "请求的字段都有读取函数；重用请求不会抹掉 statbuf") {
  set_up_files(false);
  assert_ok(FS_KEEP(stat, "a"));
  assert_int_equal(uv_fs_get_type(&fs), UV_FS_STAT);
  assert_string_equal(uv_fs_get_path(&fs), "a");
  assert_ptr_equal(uv_fs_get_ptr(&fs), &fs.statbuf);
  FS(close, -1);
  assert_int_equal(uv_fs_get_result(&fs), UV_EBADF);
  assert_int_equal(uv_fs_get_system_error(&fs), EBADF);
  assert_int_equal(uv_fs_get_statbuf(&fs)->st_size, 5);
}

TEST(fs_rest_refused, "参数不对、内存不够时，当场得到错误码") {
  set_up_files(true);
  assert_int_equal(uv_fs_link(&loop, &fs, "a", NULL, on_fs), UV_EINVAL);
  assert_int_equal(uv_fs_mkdtemp(NULL, &fs, NULL, NULL), UV_EINVAL);
  assert_int_equal(uv_fs_copyfile(&loop, &fs, "a", "b", 8, on_fs), UV_EINVAL);
  assert_int_equal(uv_fs_readdir(&loop, &fs, NULL, on_fs), UV_EINVAL);
  assert_int_equal(uv_fs_closedir(&loop, &fs, NULL, on_fs), UV_EINVAL);
  assert_false(uv_loop_alive(&loop));

  fail_after(&spy_malloc, 0, ENOMEM);
  assert_int_equal(uv_fs_mkstemp(NULL, &fs, "XXXXXX", NULL), UV_ENOMEM);
  assert_int_equal(uv_fs_statfs(NULL, &fs, ".", NULL), UV_ENOMEM);
  assert_int_equal(uv_fs_opendir(NULL, &fs, ".", NULL), UV_ENOMEM);
}

static void expect_cancelled(uv_fs_t* req) {
  assert_int_equal(req->result, UV_ECANCELED);
  uv_fs_req_cleanup(req);
  free(req);
  callbacks++;
}

#define CANCEL(name, ...) \
  req = malloc(sizeof(*req)); \
  assert_ok(uv_fs_##name(&loop, req, __VA_ARGS__, expect_cancelled)); \
  assert_ok(uv_cancel((uv_req_t*)req))

TEST(fs_rest_cancel, "每种文件请求都能取消；取消了关闭，目录就还开着") {
  uv_dirent_t entry;
  uv_fs_t* req;
  set_up_blocked();
  enter_new_directory();
  assert_ok(uv_fs_opendir(NULL, &fs, ".", NULL));
  uv_dir_t* dir = fs.ptr;
  dir->dirents = &entry;
  dir->nentries = 1;

  CANCEL(lstat, "a");
  CANCEL(statfs, "a");
  CANCEL(access, "a", 0);
  CANCEL(chmod, "a", 0);
  CANCEL(fchmod, -1, 0);
  CANCEL(chown, "a", 0, 0);
  CANCEL(fchown, -1, 0, 0);
  CANCEL(lchown, "a", 0, 0);
  CANCEL(utime, "a", 0, 0);
  CANCEL(futime, -1, 0, 0);
  CANCEL(lutime, "a", 0, 0);
  CANCEL(fdatasync, -1);
  CANCEL(ftruncate, -1, 0);
  CANCEL(link, "a", "b");
  CANCEL(symlink, "a", "b", 0);
  CANCEL(readlink, "a");
  CANCEL(realpath, "a");
  CANCEL(mkdtemp, "XXXXXX");
  CANCEL(mkstemp, "XXXXXX");
  CANCEL(copyfile, "a", "b", 0);
  CANCEL(sendfile, -1, -1, 0, 1);
  CANCEL(scandir, ".", 0);
  CANCEL(opendir, ".");
  CANCEL(readdir, dir);
  CANCEL(closedir, dir);
  release_and_finish();
  assert_int_equal(callbacks, 25);
  assert_int_equal(uv_fs_readdir(NULL, &fs, dir, NULL), 0);
  assert_ok(uv_fs_closedir(NULL, &fs, dir, NULL));
}
