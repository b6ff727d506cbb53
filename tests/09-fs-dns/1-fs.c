/* 第 9 阶段的承诺：文件操作。 */
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

#include <both_ways.h>
#include <spies.h>

TEST_BOTH(fs_life, "每种文件操作都能同步或异步地做；同步的不需要循环和线程") {
  char text[8] = "";
  const uv_buf_t in = uv_buf_init(text, sizeof(text)), out = {"hello", 5};
  set_up(n);
  enter_new_directory();

  assert_ok(FS(mkdir, "目录", 0700));
  uv_file file = (uv_file)FS(open, "目录/a b", O_RDWR | O_CREAT, 0600);
  assert_int_equal(fcntl(file, F_GETFD), FD_CLOEXEC);
  assert_int_equal(FS(write, file, &out, 1, -1), 5);
  assert_ok(FS(fsync, file));
  assert_int_equal(spy_fsync.calls, 1);
  assert_int_equal(FS(read, file, &in, 1, 0), 5);
  assert_string_equal(text, "hello");
  assert_ok(FS(close, file));
  assert_int_equal(fcntl(file, F_GETFD), -1);

  assert_ok(FS(rename, "目录/a b", "c"));
  assert_ok(FS(stat, "c"));
  assert_int_equal(fs.statbuf.st_mode, S_IFREG | 0600);
  assert_ok(FS(unlink, "c"));
  assert_ok(FS(rmdir, "目录"));
  assert_ok(rmdir(directory));
  assert_int_equal(count_workers(), n ? 4 : 0);
}

TEST_BOTH(fs_errors, "文件操作失败时，result 是 errno 的相反数") {
  const uv_buf_t buf = {(char[8]){0}, 8};
  set_up(n);
  enter_new_directory();

  assert_int_equal(FS(open, "none", O_RDONLY, 0), UV_ENOENT);
  assert_int_equal(FS(stat, ""), UV_ENOENT);
  assert_int_equal(FS(unlink, "none"), UV_ENOENT);
  assert_int_equal(FS(rename, "none", "other"), UV_ENOENT);
  assert_int_equal(FS(mkdir, ".", 0700), UV_EEXIST);
  assert_int_equal(FS(rmdir, "none"), UV_ENOENT);
  assert_int_equal(FS(read, open(".", O_RDONLY), &buf, 1, -1), UV_EISDIR);
  assert_int_equal(FS(write, open("/dev/full", O_WRONLY), &buf, 1, -1),
                   UV_ENOSPC);
  assert_int_equal(FS(close, -1), UV_EBADF);
  assert_int_equal(FS(fstat, -1), UV_EBADF);
  assert_int_equal(FS(fsync, -1), UV_EBADF);
}

TEST_BOTH(fs_offsets, "给了偏移就不动当前位置，偏移可以超过 4 GiB") {
  const int64_t far = (int64_t)5 << 30;
  char text[3] = "";
  const uv_buf_t two = {text, 2};
  uv_file file = file_with("abcde");
  set_up(n);

  assert_int_equal(FS(read, file, &two, 1, -1), 2);
  assert_int_equal(FS(write, file, &two, 1, far), 2);
  assert_int_equal(FS(read, file, &two, 1, -1), 2);
  assert_string_equal(text, "cd");
  assert_int_equal(FS(read, file, &two, 1, far + 1), 1);
  assert_int_equal(text[0], 'b');
  assert_int_equal(FS(read, file, &two, 1, far + 2), 0);
  assert_ok(FS(fstat, file));
  assert_int_equal(fs.statbuf.st_size, far + 2);
}

#define assert_same(field) assert_int_equal(fs.statbuf.field, expected.field)

TEST_BOTH(fs_stat_fields, "取到的属性和 fstat 给出的一致") {
  const struct timespec times[] = {{100, 1}, {200, 2}};
  uv_file files[] = {file_with("abc"), open("/dev/full", O_RDONLY)};
  struct stat expected;
  set_up(n);
  assert_ok(futimens(files[0], times));

  for (int i = 0; i < COUNT(files); i++) {
    assert_ok(fstat(files[i], &expected));
    assert_ok(FS(fstat, files[i]));
    assert_same(st_dev);
    assert_same(st_mode);
    assert_same(st_nlink);
    assert_same(st_uid);
    assert_same(st_gid);
    assert_same(st_rdev);
    assert_same(st_ino);
    assert_same(st_size);
    assert_same(st_blksize);
    assert_same(st_blocks);
    assert_same(st_atim.tv_sec);
    assert_same(st_mtim.tv_nsec);
    assert_same(st_ctim.tv_nsec);
  }
}

TEST(fs_public_fields, "回调里能读到请求的公开字段；清理可以重复") {
  static int status = NO_CALLBACK;
  set_up(true);
  fs.data = &status;
  await_callback(uv_fs_stat(&loop, &fs, "/", on_fs));
  assert_ok(status);
  assert_true(fs.type == UV_FS && fs.fs_type == UV_FS_STAT);
  assert_true(fs.loop == &loop && fs.cb == on_fs && fs.ptr == &fs.statbuf);
  assert_string_equal(fs.path, "/");

  uv_fs_req_cleanup(&fs);
  uv_fs_req_cleanup(&fs);
  uv_fs_req_cleanup(NULL);
  assert_true(fs.path == NULL && fs.ptr == NULL);
  assert_int_equal(uv_fs_stat(NULL, &fs, "", NULL), UV_ENOENT);
  assert_null(fs.ptr);
}

enum { MANY = 2500, IOV_LIMIT = 1024 };

TEST_BOTH(fs_many_bufs,
          "段数超过内核的上限时，写会全部写完，读只读前 1024 段") {
  static char out[MANY], in[MANY];
  static uv_buf_t bufs[MANY];
  uv_file file = file_with("");
  set_up(n);

  for (int i = 0; i < MANY; i++) {
    out[i] = (char)(i % 101);
    bufs[i] = uv_buf_init(&out[i], 1);
  }
  assert_int_equal(FS(write, file, bufs, MANY, 7), MANY);
  assert_int_equal(pread(file, in, MANY, 7), MANY);
  assert_memory_equal(in, out, MANY);
  assert_int_equal(FS(read, file, bufs, MANY, 0), IOV_LIMIT);
}

TEST_BOTH(fs_one_empty_buf,
          "只有一个空段的读写也交给内核：会报错，也发得出空的数据报") {
  const uv_buf_t empty = {"", 0};
  int pair[2];
  set_up(n);

  for (int offset = -1; offset <= 0; offset++) {
    assert_int_equal(FS(read, open("/", O_RDONLY), &empty, 1, offset),
                     UV_EISDIR);
    assert_int_equal(FS(write, open("/dev/full", O_WRONLY), &empty, 1, offset),
                     UV_ENOSPC);
  }
  assert_ok(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
  assert_ok(FS(write, pair[0], &empty, 1, -1));
  assert_ok(recv(pair[1], NULL, 0, MSG_DONTWAIT));
}

TEST_BOTH(fs_trailing_empty_buf, "末尾的空段不会多发出一个空的数据报") {
  const uv_buf_t bufs[] = {{"x", 1}, {"", 0}};
  char byte;
  int pair[2];
  set_up(n);

  assert_ok(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, pair));
  assert_int_equal(FS(write, pair[0], bufs, 2, -1), 1);
  assert_int_equal(recv(pair[1], &byte, 1, 0), 1);
  assert_int_equal(recv(pair[1], &byte, 1, 0), -1);
}

TEST_BOTH(fs_many_empty_bufs, "空段再多，也挡不住后面的数据") {
  static uv_buf_t bufs[MANY];
  char text[] = "abcd";
  uv_file file = file_with("");
  set_up(n);

  assert_ok(FS(write, file, bufs, MANY, 0));
  assert_int_equal(FS(write, -1, bufs, MANY, 0), UV_EBADF);
  bufs[IOV_LIMIT] = uv_buf_init(text, 3);
  bufs[MANY - 1] = uv_buf_init(text + 3, 1);
  assert_int_equal(FS(write, file, bufs, MANY, 0), 4);
  memset(text, '-', 4);
  assert_int_equal(FS(read, file, bufs, MANY, 0), 3);
  assert_string_equal(text, "abc-");
}

TEST_BOTH(fs_write_stops, "写到一半出错，结果是已经写出的字节数") {
  const uv_buf_t bufs[] = {{"abc", 3}, {"", 0}, {"defg", 4}};
  uv_file file = file_with("");
  struct rlimit usual;
  set_up(n);

  signal(SIGXFSZ, SIG_IGN);
  assert_ok(getrlimit(RLIMIT_FSIZE, &usual));
  assert_ok(setrlimit(RLIMIT_FSIZE, &(struct rlimit){5, usual.rlim_max}));
  ssize_t first = FS(write, file, bufs, 3, -1);
  ssize_t second = FS(write, file, bufs, 3, -1);
  assert_ok(setrlimit(RLIMIT_FSIZE, &usual));
  assert_int_equal(first, 5);
  assert_int_equal(second, UV_EFBIG);
}

static int ends[2];
static char stream[1 << 20];

static void write_stream(void* unused) {
  const uv_buf_t bufs[] = {{stream, 300001},
                           {stream + 300001, sizeof(stream) - 300001}};
  (void)unused;
  assert_int_equal(FS(write, ends[1], bufs, 2, -1), sizeof(stream));
}

TEST(fs_write_resumes, "写被信号打断，会从断开的那个字节接着写") {
  static char received[sizeof(stream)];
  uv_thread_t writer;
  for (size_t i = 0; i < sizeof(stream); i++)
    stream[i] = (char)(i % 101);
  assert_ok(pipe(ends));
  assert_ok(uv_thread_create(&writer, write_stream, NULL));

  for (size_t size = 0; size < sizeof(stream);) {
    if (size < sizeof(stream) / 2) /* 管道装不下剩下的，它一定还在写。 */
      interrupt(writer);
    size += read(ends[0], received + size, 4096);
  }
  assert_ok(uv_thread_join(&writer));
  assert_memory_equal(received, stream, sizeof(stream));
}

static void read_empty_pipe(void* returned) {
  assert_int_equal(FS(read, ends[0], &(uv_buf_t){stream, 1}, 1, -1), UV_EINTR);
  *(atomic_bool*)returned = true;
}

static void let_second_fsync_pass(void) {
  if (spy_fsync.calls == 1)
    fail_after(&spy_fsync, 0, 0);
}

TEST(fs_interrupted, "被信号打断的操作会重来，只有读返回 UV_EINTR") {
  atomic_bool returned = false;
  uv_thread_t reader;
  assert_ok(pipe(ends));
  assert_ok(uv_thread_create(&reader, read_empty_pipe, &returned));
  while (!returned) {
    interrupt(reader);
    sched_yield();
  }
  assert_ok(uv_thread_join(&reader));

  fail_after(&spy_fsync, 0, EINTR);
  spy_fsync.before = let_second_fsync_pass;
  assert_ok(FS(fsync, file_with("")));
  assert_int_equal(spy_fsync.calls, 2);
}

TEST(fs_copies_paths, "提交之后，调用者可以改写自己的路径") {
  char from[] = "from", to[] = "to";
  set_up_blocked();
  enter_new_directory();
  assert_ok(mkdir("from", 0700));

  assert_ok(uv_fs_rename(&loop, &fs, from, to, on_fs));
  from[0] = to[0] = 'x';
  release_and_finish();
  uv_fs_req_cleanup(&fs);
  bool was_renamed = rmdir("to") == 0;
  assert_true(was_renamed);
}

TEST_EACH(fs_copies_bufs, 4, 5,
          "bufs 数组会复制，数据不会；不超过四段就不分配内存") {
  char letter = 'a', text[8] = "";
  uv_buf_t bufs[5];
  uv_file file = file_with("");
  set_up_blocked();
  for (int i = 0; i < n; i++)
    bufs[i] = uv_buf_init(&letter, 1);

  int before = allocations();
  assert_ok(uv_fs_write(&loop, &fs, file, bufs, n, 0, on_fs));
  assert_int_equal(allocations() - before, n > 4);
  memset(bufs, 0, sizeof(bufs));
  letter = 'b';
  release_and_finish();
  assert_int_equal(pread(file, text, sizeof(text), 0), n);
  assert_memory_equal(text, "bbbbb", n);
}
