/* 其余的接口：复制。 */
#include <sys/resource.h>

#include <both_ways.h>

/* 文件开头的内容；文件不存在是 NULL。 */
static const char* text_of(const char* path) {
  static char text[16];
  int file = open(path, O_RDONLY);
  if (file < 0)
    return NULL;
  memset(text, 0, sizeof(text));
  assert_true(read(file, text, sizeof(text) - 1) >= 0);
  close(file);
  return text;
}

/* 准备两个文件：a 和比它长的 b。返回 a 的描述符。 */
static uv_file set_up_files(bool is_async) {
  set_up(is_async);
  enter_new_directory();
  close(create("b", "much longer"));
  return create("a", "hello");
}

TEST_BOTH(fs_copyfile, "复制文件会带上权限，覆盖原有的内容，不留下描述符") {
  assert_ok(fchmod(set_up_files(n), 0777));
  int before = count_descriptors();

  assert_ok(FS(copyfile, "a", "b", 0));
  assert_string_equal(text_of("b"), "hello");
  assert_ok(
      FS(copyfile, "a", "c", UV_FS_COPYFILE_EXCL | UV_FS_COPYFILE_FICLONE));
  assert_string_equal(text_of("c"), "hello");
  assert_ok(FS(stat, "c"));
  assert_int_equal(fs.statbuf.st_mode, S_IFREG | 0777);
  assert_int_equal(count_descriptors(), before);
}

TEST_BOTH(fs_copyfile_unsized,
          "大小是 0 却有内容的文件，照样完整地复制；读不到头的设备被拒绝") {
  set_up_files(n);
  assert_ok(FS(copyfile, "/proc/sys/kernel/ostype", "c", 0));
  assert_string_equal(text_of("c"), "Linux\n");
  assert_int_equal(FS(copyfile, "/dev/zero", "b", 0), UV_EINVAL);
  assert_string_equal(text_of("b"), "much longer");
  assert_ok(FS(copyfile, "/dev/null", "b", 0));
  assert_string_equal(text_of("b"), "");
}

enum { NOBODY = 65534 };

TEST(fs_copyfile_set_id, "普通用户复制空文件，set-id 位还在") {
  struct stat status;
  bool is_root = geteuid() == 0;
  assert_ok(is_root && (setgid(NOBODY) || setuid(NOBODY)));
  set_up_files(false);
  assert_ok(fchmod(create("empty", ""), 06755));
  assert_ok(FS(copyfile, "empty", "c", 0));
  assert_ok(stat("c", &status));
  assert_int_equal(status.st_mode, S_IFREG | 06755);
}

/* 只有 root 造得出别人的文件。普通用户改不了的文件，用自己只读的那个代替。 */
TEST(fs_copyfile_foreign, "目标改不了，复制就失败，目标原样留着") {
  bool is_root = geteuid() == 0;
  set_up_files(false);
  assert_ok(chmod(".", 0777) || chmod("a", 0644));
  assert_ok(chmod("b", is_root ? 0666 : 0444));

  assert_ok(is_root && seteuid(NOBODY));
  assert_int_equal(FS(copyfile, "a", "b", 0), is_root ? UV_EPERM : UV_EACCES);
  assert_ok(is_root && seteuid(0));
  assert_non_null(text_of("b"));
  assert_string_equal(text_of("b"), "much longer");
}

TEST_BOTH(fs_copyfile_spares, "一开始就不该做的复制，不会毁掉原有的文件") {
  set_up_files(n);
  assert_ok(link("a", "same"));
  assert_ok(mkfifo("pipe", 0600));
  assert_true(open("pipe", O_RDWR) >= 0);

  assert_ok(FS(copyfile, "a", "same", 0));
  assert_int_equal(FS(copyfile, "a", "b", UV_FS_COPYFILE_EXCL), UV_EEXIST);
  assert_int_equal(FS(copyfile, "none", "b", 0), UV_ENOENT);
  assert_int_equal(FS(copyfile, ".", "b", 0), UV_EISDIR);
  assert_int_equal(FS(copyfile, "a", "pipe", 0), UV_EINVAL);
  assert_string_equal(text_of("a"), "hello");
  assert_string_equal(text_of("b"), "much longer");
  assert_ok(access("pipe", F_OK));
}

TEST_BOTH(fs_copyfile_fails, "复制到一半失败，不留下残缺的文件") {
  struct rlimit usual;
  set_up_files(n);

  signal(SIGXFSZ, SIG_IGN);
  assert_ok(getrlimit(RLIMIT_FSIZE, &usual));
  assert_ok(setrlimit(RLIMIT_FSIZE, &(struct rlimit){3, usual.rlim_max}));
  ssize_t result = FS(copyfile, "a", "c", 0);
  assert_ok(setrlimit(RLIMIT_FSIZE, &usual));
  assert_int_equal(result, UV_EFBIG);
  assert_null(text_of("c"));

  bool is_cloned = FS(copyfile, "a", "c", UV_FS_COPYFILE_FICLONE_FORCE) == 0;
  assert_int_equal(text_of("c") != NULL, is_cloned);
}

TEST_BOTH(fs_sendfile,
          "sendfile 从给定的位置读，写到当前位置；来源也可以是管道") {
  uv_file from = set_up_files(n), to = create("c", "");
  int ends[2];

  assert_int_equal(FS(sendfile, to, from, 1, 2), 2);
  assert_int_equal(FS(sendfile, to, from, 3, 99), 2);
  assert_int_equal(FS(sendfile, to, from, 5, 1), 0);
  assert_int_equal(lseek(from, 0, SEEK_CUR), 0);
  assert_int_equal(FS(sendfile, -1, from, 0, 0), UV_EBADF);

  assert_ok(pipe(ends));
  assert_int_equal(FS(sendfile, ends[1], from, 0, 1), 1);
  close(ends[1]);
  assert_int_equal(FS(sendfile, to, ends[0], 0, 99), 1);
  assert_string_equal(text_of("c"), "elloh");
}

TEST_BOTH(fs_sendfile_to_end, "sendfile 的长度写成 SIZE_MAX，就是一直到末尾") {
  uv_file from = set_up_files(n);
  assert_int_equal(FS(sendfile, create("c", ""), from, 3, SIZE_MAX), 2);
}

TEST_BOTH(fs_sendfile_errors, "sendfile 不接受目录和负的位置") {
  uv_file from = set_up_files(n), to = create("c", "");
  uv_file folder = open(".", O_RDONLY);

  assert_int_equal(FS(sendfile, to, folder, 0, 0), UV_EISDIR);
  assert_int_equal(FS(sendfile, folder, from, 0, 3), UV_EISDIR);
  assert_int_equal(FS(sendfile, to, from, -9, 3), UV_EINVAL);
  assert_true(FS(sendfile, to, from, -1, 3) < 0); /* 是哪个错误，由内核决定。 */
}

TEST(fs_sendfile_waits, "sendfile 写满了非阻塞的套接字会等，直到全部送出") {
  static char sent[1 << 20], received[sizeof(sent)];
  uv_file from = file_with("");
  int pair[2];
  set_up(true);
  for (size_t i = 0; i < sizeof(sent); i++)
    sent[i] = (char)(i % 101);
  assert_int_equal(write(from, sent, sizeof(sent)), sizeof(sent));
  assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
  assert_ok(fcntl(pair[0], F_SETFL, O_NONBLOCK));

  assert_ok(uv_fs_sendfile(&loop, &fs, pair[0], from, 0, sizeof(sent), on_fs));
  assert_int_equal(recv(pair[1], received, sizeof(sent), MSG_WAITALL),
                   sizeof(sent));
  finish(&loop);
  assert_int_equal(fs.result, sizeof(sent));
  assert_memory_equal(received, sent, sizeof(sent));
}
