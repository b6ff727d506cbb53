/* 第 9 阶段的承诺：文件操作、域名查询、随机数。查询都只用数字地址，不碰网络。 */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <dns_error.h>
#include <idna.h>
#include <job.h>
#include <process.h>
#include <request.h>
#include <runner.h>
#include <spies.h>

/* 定义一条对同步（n 是 0）和异步（n 是 1）两种用法都成立的承诺。 */
#define TEST_BOTH(id, text) TEST_EACH(id, 0, 1, text)

/* 照当前的用法做一次文件操作，得到它的结果。 */
#define FS(name, ...) \
  fs_result( \
      uv_fs_##name(chosen_loop, &fs, __VA_ARGS__, chosen_loop ? on_fs : NULL))

static uv_loop_t loop;
static uv_loop_t* chosen_loop; /* 同步的用法里是 NULL */
static uv_fs_t fs;
static uv_getaddrinfo_t lookup;
static uv_getnameinfo_t reverse;
static uv_random_t dice;
static struct job holder;
static char directory[] = "/tmp/uvpool-test-XXXXXX";
static char noise[64];
static int callbacks;

static const struct addrinfo numeric = {
    .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
enum { NUMERIC_NAMES = NI_NUMERICHOST | NI_NUMERICSERV, NO_CALLBACK = 1000 };

static void set_up(bool is_async) {
  assert_ok(uv_loop_init(&loop));
  chosen_loop = is_async ? &loop : NULL;
}

/* 只用一个线程，并且占住它：此后提交的请求都停在排队中。 */
static void set_up_blocked(void) {
  set_pool_size(1);
  set_up(true);
  occupy(&holder, 1);
}

static void release_and_finish(void) {
  release(&holder);
  finish(&loop);
}

static void enter_new_directory(void) {
  assert_non_null(mkdtemp(directory));
  assert_ok(chdir(directory));
}

/* 一个内容是 text 的临时文件，进程结束时自动消失。 */
static uv_file file_with(const char* text) {
  uv_file file = fileno(tmpfile());
  assert_int_equal(pwrite(file, text, strlen(text), 0), strlen(text));
  return file;
}

/* 每种回调都把得到的状态记到 data 指向的地方。 */
static void record(void* data, int status) {
  callbacks++;
  if (data != NULL)
    *(int*)data = status;
}

static void on_fs(uv_fs_t* req) {
  record(req->data, (int)req->result);
}

static void on_lookup(uv_getaddrinfo_t* req, int status, struct addrinfo* res) {
  assert_ptr_equal(res, req->addrinfo);
  assert_int_equal(res != NULL, status == 0);
  record(req->data, status);
}

static void on_reverse(uv_getnameinfo_t* req, int status, const char* host,
                       const char* service) {
  assert_ptr_equal(host, status == 0 ? req->host : NULL);
  assert_ptr_equal(service, status == 0 ? req->service : NULL);
  record(req->data, status);
}

static void on_dice(uv_random_t* req, int status, void* buf, size_t buflen) {
  assert_true(buf == noise && buflen == sizeof(noise));
  record(req->data, status);
}

/* 异步的用法里，等唯一的回调到来。 */
static void await_callback(int returned) {
  int before = callbacks;
  assert_ok(returned);
  assert_ok(uv_run(&loop, UV_RUN_DEFAULT));
  assert_int_equal(callbacks, before + 1);
}

static ssize_t fs_result(int returned) {
  if (chosen_loop != NULL)
    await_callback(returned);
  else
    assert_int_equal(returned, fs.result);
  uv_fs_req_cleanup(&fs);
  return fs.result;
}

/* 照当前的用法得到结果：同步的看返回值，异步的看回调记下的 status。 */
static int outcome(int returned, void** data) {
  static int status;
  if (chosen_loop == NULL)
    return returned;
  *data = &status;
  await_callback(returned);
  return status;
}

static int look_up(const char* host, const char* service) {
  return outcome(
      uv_getaddrinfo(chosen_loop, &lookup, chosen_loop ? on_lookup : NULL, host,
                     service, &numeric),
      &lookup.data);
}

static int name_of(const void* address) {
  return outcome(
      uv_getnameinfo(&loop, &reverse, chosen_loop ? on_reverse : NULL, address,
                     NUMERIC_NAMES),
      &reverse.data);
}

static int roll(void) {
  return outcome(uv_random(chosen_loop, &dice, noise, sizeof(noise), 0,
                           chosen_loop ? on_dice : NULL),
                 &dice.data);
}

/* ---- 文件 ---- */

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
  const uv_buf_t buf = {noise, sizeof(noise)};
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
  assert_ok(rmdir(directory));
}

TEST_BOTH(fs_offsets, "给了偏移就不动当前位置，偏移可以超过 4 GiB") {
  const int64_t far = (int64_t)5 << 30;
  char text[3] = "";
  const uv_buf_t two = {text, 2};
  uv_file file = file_with("abcde");
  struct rlimit size;
  set_up(n);
  assert_ok(getrlimit(RLIMIT_FSIZE, &size)); /* 评分时文件的大小有限制。 */
  size.rlim_cur = size.rlim_max;
  assert_ok(setrlimit(RLIMIT_FSIZE, &size));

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
  assert_int_equal(FS(read, ends[0], &(uv_buf_t){noise, 1}, 1, -1), UV_EINTR);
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
  rmdir("from");
  assert_ok(rmdir(directory));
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

/* ---- 查询和随机数 ---- */

static void assert_found(const char* ip, int port) {
  struct sockaddr_in expected;
  assert_ok(uv_ip4_addr(ip, port, &expected));
  assert_int_equal(lookup.addrinfo->ai_socktype, SOCK_STREAM);
  assert_memory_equal(lookup.addrinfo->ai_addr, &expected, sizeof(expected));
  uv_freeaddrinfo(lookup.addrinfo);
}

TEST_BOTH(getaddrinfo, "能由名字查到地址，查不到时得到 UV_EAI_ 开头的错误码") {
  set_up(n);
  assert_ok(look_up("192.0.2.1", "80"));
  assert_found("192.0.2.1", 80);
  assert_ok(look_up("192。0。2。1", NULL));
  assert_found("192.0.2.1", 0);
  assert_ok(look_up(NULL, "80"));
  uv_freeaddrinfo(lookup.addrinfo);

  assert_int_equal(look_up("not-a-number", NULL), UV_EAI_NONAME);
  uv_freeaddrinfo(lookup.addrinfo);
  fail_after(&spy_getaddrinfo, 0, EAI_AGAIN);
  assert_int_equal(look_up("192.0.2.1", NULL), UV_EAI_AGAIN);
}

TEST_BOTH(getnameinfo, "能由 IPv4 和 IPv6 地址查到名字") {
  const struct sockaddr_in6 v6 = {.sin6_family = AF_INET6,
                                  .sin6_addr = IN6ADDR_LOOPBACK_INIT};
  struct sockaddr_in v4;
  set_up(n);
  assert_ok(uv_ip4_addr("192.0.2.1", 8080, &v4));
  assert_ok(name_of(&v4));
  assert_string_equal(reverse.host, "192.0.2.1");
  assert_string_equal(reverse.service, "8080");
  assert_ok(name_of(&v6));
  assert_string_equal(reverse.host, "::1");

  fail_after(&spy_getnameinfo, 0, EAI_NONAME);
  assert_int_equal(name_of(&v4), UV_EAI_NONAME);
}

TEST(lookups_copy_arguments, "提交之后，调用者可以改写查询的每个参数") {
  char host[] = "192.0.2.1", service[] = "80";
  struct addrinfo hints = numeric;
  struct sockaddr_in address;
  set_up_blocked();
  assert_ok(uv_ip4_addr(host, 80, &address));

  assert_ok(uv_getaddrinfo(&loop, &lookup, on_lookup, host, service, &hints));
  assert_ok(uv_getnameinfo(&loop, &reverse, on_reverse, (void*)&address,
                           NUMERIC_NAMES));
  host[2] = service[0] = '9';
  hints.ai_socktype = SOCK_DGRAM;
  address.sin_addr.s_addr = 0;
  release_and_finish();
  assert_found("192.0.2.1", 80);
  assert_string_equal(reverse.host, "192.0.2.1");
}

TEST(dns_error_codes,
     "系统错误还原成 errno，不认识的查询错误算作 UV_EAI_FAIL") {
  errno = EMFILE;
  assert_int_equal(uv__dns_error(EAI_SYSTEM), UV_EMFILE);
  errno = 0;
  assert_int_equal(uv__dns_error(EAI_SYSTEM), UV_EAI_FAIL);
  assert_int_equal(uv__dns_error(EAI_IDN_ENCODE), UV_EAI_FAIL);
}

TEST(idna, "中文域名会转成 Punycode；空的、太长的、不是 UTF-8 的名字被拒绝") {
  static const char* const good[][2] = {
      {"Example.test.", "Example.test."},
      {"例子。测试", "xn--fsqu00a.xn--0zwm56d"},
      {"bücher．test", "xn--bcher-kva.test"},
      {"线程pool池池😀.test", "xn--pool-jz6ia106vgtiw859f.test"},
  };
  static const char* const bad[] = {
      "", "\xC0\xAE", "\xE4\xB8", "\xC0\xFD\xD7\xD3", "\xED\xA0\x80", "\x80"};
  char ascii[UV__HOSTNAME_SIZE], name[300] = "";

  for (int i = 0; i < COUNT(good); i++) {
    assert_ok(uv__idna_toascii(good[i][0], ascii));
    assert_string_equal(ascii, good[i][1]);
  }
  for (int i = 0; i < COUNT(bad); i++)
    assert_int_equal(look_up(bad[i], NULL), UV_EINVAL);
  for (int length = 1; length < COUNT(name); length++) {
    name[length - 1] = 'a';
    assert_int_equal(look_up(name, NULL),
                     length < 256 ? UV_EAI_NONAME : UV_EINVAL);
  }
}

TEST_BOTH(random, "随机数会填满整个缓冲区，取不到时得到错误码") {
  char earlier[sizeof(noise)];
  set_up(n);
  assert_ok(roll());
  memcpy(earlier, noise, sizeof(noise));
  assert_ok(roll());
  for (size_t i = 0; i < sizeof(noise); i += 8)
    assert_memory_not_equal(earlier + i, noise + i, 8);

  assert_ok(uv_random(NULL, NULL, noise, sizeof(noise), 0, NULL));
  assert_ok(uv_random(NULL, NULL, NULL, 0, 0, NULL));
  fail_after(&spy_getrandom, 0, EIO);
  assert_int_equal(roll(), UV_EIO);
}

/* ---- 各种请求的共同点 ---- */

enum { STAT, WRITE, LOOKUP, REVERSE, DICE };

static uv_req_t* const requests[] = {(uv_req_t*)&fs, (uv_req_t*)&fs,
                                     (uv_req_t*)&lookup, (uv_req_t*)&reverse,
                                     (uv_req_t*)&dice};

/* 发起第 kind 种请求。 */
static int begin(int kind, uv_loop_t* on, bool is_async) {
  const uv_buf_t bufs[5] = {{"x", 1}};
  struct sockaddr_in address;
  assert_ok(uv_ip4_addr("192.0.2.1", 80, &address));

  switch (kind) {
    case STAT:
      return uv_fs_stat(on, &fs, "/", is_async ? on_fs : NULL);
    case WRITE:
      return uv_fs_write(on, &fs, file_with(""), bufs, 5, 0,
                         is_async ? on_fs : NULL);
    case LOOKUP:
      return uv_getaddrinfo(on, &lookup, is_async ? on_lookup : NULL,
                            "192.0.2.1", NULL, &numeric);
    case REVERSE:
      return uv_getnameinfo(on, &reverse, is_async ? on_reverse : NULL,
                            (void*)&address, NUMERIC_NAMES);
    default:
      return uv_random(on, &dice, noise, sizeof(noise), 0,
                       is_async ? on_dice : NULL);
  }
}

TEST_EACH(cancel_each_kind, STAT, DICE,
          "每种请求都能取消：查询得到 UV_EAI_CANCELED，其余得到 UV_ECANCELED") {
  static int status = NO_CALLBACK;
  set_up_blocked();
  requests[n]->data = &status;
  assert_ok(begin(n, &loop, true));
  assert_ok(uv_cancel(requests[n]));
  release_and_finish();

  bool is_lookup = n == LOOKUP || n == REVERSE;
  assert_int_equal(status, is_lookup ? UV_EAI_CANCELED : UV_ECANCELED);
  assert_int_equal(callbacks, 1);
  uv_fs_req_cleanup(&fs);
}

TEST_EACH(cancel_synchronous, STAT, DICE,
          "取消同步执行过的请求得到 UV_EBUSY，不管它的内存里原来是什么") {
  set_up(false);
  for (int i = 0; i < 2; i++) {
    memset(requests[n], 0xAB, sizeof(uv_req_t));
    assert_true(begin(n, i == 0 ? &loop : NULL, false) >= 0);
    assert_int_equal(uv_cancel(requests[n]), UV_EBUSY);
    uv_freeaddrinfo(lookup.addrinfo);
  }
  assert_false(uv_loop_alive(&loop));
}

TEST_EACH(refused, STAT, DICE,
          "被拒绝的请求没有回调，不必清理，也不让循环存活") {
  set_up(true);
  assert_int_equal(begin(n, NULL, true), UV_EINVAL);
  uv_library_shutdown();
  assert_int_equal(begin(n, &loop, true), UV_EINVAL);
  assert_int_equal(uv_cancel(requests[n]), UV_EBUSY);
  assert_true(fs.heap_paths == NULL && fs.heap_bufs == NULL);
  finish(&loop);
  assert_int_equal(callbacks, 0);
}

TEST_EACH(out_of_memory, STAT, LOOKUP, "没有内存复制参数时返回 UV_ENOMEM") {
  set_up_blocked();
  fail_after(&spy_malloc, 0, ENOMEM);
  fail_after(&spy_calloc, 0, ENOMEM);
  assert_int_equal(begin(n, &loop, true), UV_ENOMEM);
  uv_fs_req_cleanup(&fs);
  release_and_finish();
  assert_int_equal(callbacks, 0);
}

TEST(bad_arguments, "参数不对时当场返回错误码，没有回调") {
  const struct sockaddr local = {.sa_family = AF_UNIX};
  const uv_buf_t buf = {noise, 1};
  struct sockaddr_in address;
  set_up(true);

  assert_int_equal(uv_fs_stat(&loop, NULL, "/", on_fs), UV_EINVAL);
  assert_int_equal(uv_fs_read(&loop, &fs, 0, NULL, 1, -1, on_fs), UV_EINVAL);
  assert_int_equal(uv_fs_write(&loop, &fs, 1, &buf, 0, -1, on_fs), UV_EINVAL);
  assert_int_equal(uv_getaddrinfo(&loop, &lookup, on_lookup, NULL, NULL, NULL),
                   UV_EINVAL);
  assert_int_equal(uv_getnameinfo(&loop, &reverse, on_reverse, &local, 0),
                   UV_EINVAL);
  assert_int_equal(uv_getnameinfo(&loop, &reverse, on_reverse, NULL, 0),
                   UV_EINVAL);
  assert_int_equal(uv_random(&loop, &dice, noise, 1, 1, on_dice), UV_EINVAL);
  assert_int_equal(uv_random(&loop, &dice, noise, 1U << 31, 0, on_dice),
                   UV_E2BIG);
  assert_int_equal(uv_ip4_addr("192.0.2.256", 80, &address), UV_EINVAL);
  assert_int_equal(uv_ip4_addr("192.0.2", 80, &address), UV_EINVAL);
  assert_int_equal(uv_fs_stat(&loop, &fs, NULL, on_fs), UV_EINVAL);
  assert_int_equal(uv_fs_rename(&loop, &fs, "a", NULL, on_fs), UV_EINVAL);
  finish(&loop);
  assert_int_equal(callbacks, 0);
}

static uv_sem_t arrived, gate;

static void stop_at_gate(void) {
  uv_sem_post(&arrived);
  uv_sem_wait(&gate);
}

TEST_EACH(only_lookups_are_slow, STAT, DICE,
          "慢任务的名额用完时，只有两种查询要等，文件操作和随机数照常") {
  static uv_getaddrinfo_t stuck;
  static struct request fence;
  static int status = NO_CALLBACK;
  set_pool_size(2); /* 一个名额，外加一个按顺序做其他事的线程。 */
  set_up(true);
  assert_ok(uv_sem_init(&arrived, 0));
  assert_ok(uv_sem_init(&gate, 0));
  spy_getaddrinfo.before = stop_at_gate;
  assert_ok(uv_getaddrinfo(&loop, &stuck, on_lookup, "x", NULL, &numeric));
  uv_sem_wait(&arrived);
  atomic_store(&spy_getaddrinfo.before, (void (*)(void))NULL);

  requests[n]->data = &status;
  assert_ok(begin(n, &loop, true));
  assert_ok(queue(&loop, &fence));
  while (fence.callbacks == 0)
    uv_run(&loop, UV_RUN_ONCE);
  assert_int_equal(status == NO_CALLBACK, n == LOOKUP || n == REVERSE);

  uv_sem_post(&gate);
  finish(&loop);
  assert_true(status != NO_CALLBACK && status >= 0);
  uv_fs_req_cleanup(&fs);
  uv_freeaddrinfo(lookup.addrinfo);
}
