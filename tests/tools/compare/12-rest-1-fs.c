#include <files.h>

static const char topic[] = "其余的文件操作";

/* 异步地做一次文件操作，得到结果。FS 随后清理请求，FS_KEEP 不清理。 */
#define FS(name, ...) \
  outcome(uv_fs_##name(LOOP, &req, __VA_ARGS__, callback = count))
#define FS_KEEP(name, ...) \
  (must(uv_fs_##name(LOOP, &req, __VA_ARGS__, count)), run_loop(), req.result)

/* 创建内容是 hello 的文件 a 和指向它的符号链接 s，返回 a 的描述符。 */
static int make_files(void) {
  int file = open("a", O_RDWR | O_CREAT, 0600);
  must(pwrite(file, "hello", 5, 0));
  must(symlink("a", "s"));
  return file;
}

static const uv_stat_t* status_of(const char* path) {
  must(FS(lstat, path));
  return uv_fs_get_statbuf(&req);
}

static void say_text(const char* path) {
  char text[16] = "";
  int file = open(path, O_RDONLY);
  say("%s", read(file, text, 15) < 0 ? "没有了" : text);
}

SAME(fs_modes, "access、chmod、fchmod", "EACCES，750，604") {
  int file = make_files();
  say("%s", code(FS(access, "a", X_OK)));
  must(FS(chmod, "s", 0750));
  say("%o", (unsigned)status_of("a")->st_mode & 0777);
  must(FS(fchmod, file, 0604));
  say("%o", (unsigned)status_of("a")->st_mode & 0777);
}

SAME(fs_owners, "对悬空的链接 chown、lchown；fchown", "0，ENOENT，0") {
  say("%s", code(FS(fchown, make_files(), getuid(), -1)));
  must(unlink("a"));
  say("%s", code(FS(chown, "s", getuid(), getgid())));
  say("%s", code(FS(lchown, "s", getuid(), getgid())));
}

static void say_mtime(const char* path) {
  uv_timespec_t time = status_of(path)->st_mtim;
  say("%ld 秒 %ld 毫秒", time.tv_sec, time.tv_nsec / 1000000);
}

SAME(fs_times, "utime、futime、lutime",
     "2 秒 500 毫秒，4 秒 0 毫秒，6 秒 0 毫秒") {
  int file = make_files();
  must(FS(utime, "s", 1, 2.5));
  say_mtime("a");
  must(FS(futime, file, 3, 4));
  must(FS(lutime, "s", 5, 6));
  say_mtime("a");
  say_mtime("s");
}

SAME(fs_truncate, "ftruncate、fdatasync", "he，0，EBADF") {
  int file = make_files();
  must(FS(ftruncate, file, 2));
  say_text("a");
  say("%s，%s", code(uv_fs_fdatasync(LOOP, &req, file, NULL)),
      code(uv_fs_fdatasync(LOOP, &req, -1, NULL)));
}

SAME(fs_links, "link、symlink、readlink、realpath", "2 个名字，./b，/b") {
  make_files();
  must(FS(link, "a", "b"));
  say("%d 个名字", (int)status_of("a")->st_nlink);
  must(FS(symlink, "./b", "t", 0));
  must(FS_KEEP(readlink, "t"));
  say("%s", (char*)uv_fs_get_ptr(&req));
  must(FS_KEEP(realpath, "t"));
  say("%s", strrchr(req.ptr, '/'));
}

SAME(fs_temporary, "mkdtemp、mkstemp，模板不对", "0，0，EINVAL，名字是空的") {
  must(FS_KEEP(mkdtemp, "dXXXXXX"));
  say("%d", rmdir(uv_fs_get_path(&req)));
  must(FS_KEEP(mkstemp, "fXXXXXX"));
  say("%d", unlink(req.path));
  say("%s", code(FS_KEEP(mkstemp, "f")));
  say("名字是%s", *req.path ? req.path : "空的");
}

SAME(fs_statfs, "statfs，以及读取请求的字段", "9fa0，34，ENOENT，2") {
  must(FS_KEEP(statfs, "/proc"));
  say("%x，%d", (unsigned)((uv_statfs_t*)req.ptr)->f_type,
      uv_fs_get_type(&req));
  FS(statfs, "none");
  say("%s，%d", code(uv_fs_get_result(&req)), uv_fs_get_system_error(&req));
}

SAME(fs_keeps_statbuf, "重用请求之后再看 statbuf", "5 字节") {
  int file = make_files();
  must(FS(fstat, file));
  must(FS(close, file));
  say("%d 字节", (int)req.statbuf.st_size);
}

SAME(fs_scandir, "scandir、scandir_next", "2 项，a，s，EOF") {
  uv_dirent_t entry;
  int err;
  make_files();
  say("%d 项", (int)FS_KEEP(scandir, ".", 0));
  while ((err = uv_fs_scandir_next(&req, &entry)) == 0)
    say("%s", entry.name);
  say("%s", code(err));
}

SAME(fs_readdir, "opendir、readdir、closedir", "1 项，1 项，0 项，0") {
  uv_dirent_t entry;
  make_files();
  must(FS_KEEP(opendir, "."));
  uv_dir_t* dir = req.ptr;
  dir->dirents = &entry;
  dir->nentries = 1;
  for (int i = 0; i < 3; i++)
    say("%ld 项", FS(readdir, dir));
  say("%s", code(FS(closedir, dir)));
}

SAME(fs_sendfile, "sendfile 到管道，再从管道到文件", "3，3，ell") {
  int ends[2];
  must(pipe(ends));
  say("%ld", FS(sendfile, ends[1], make_files(), 1, 3));
  say("%ld", FS(sendfile, creat("b", 0600), ends[0], 0, 3));
  say_text("b");
}

SAME(fs_copyfile, "copyfile：新的、已有的、自己", "hello，EEXIST，hello") {
  make_files();
  must(FS(copyfile, "a", "b", 0));
  say_text("b");
  say("%s", code(FS(copyfile, "a", "b", UV_FS_COPYFILE_EXCL)));
  must(FS(copyfile, "a", "s", 0));
  say_text("a");
}

DIFFERENT(fs_copy_directory, "把目录 copyfile 到已有的文件上", "EISDIR，hello",
          "EISDIR，没有了|0，?") {
  make_files();
  say("%s", code(FS(copyfile, ".", "a", 0)));
  say_text("a");
}
