/* 把一个请求按同步、异步两种用法各做一遍。包含它的每个文件各有一份状态。 */
#pragma once

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <job.h>
#include <process.h>
#include <request.h>
#include <runner.h>

/* 定义一条对同步（n 是 0）和异步（n 是 1）两种用法都成立的承诺。 */
#define TEST_BOTH(id, text) TEST_EACH(id, 0, 1, text)

/* 照当前的用法做一次文件操作，得到它的结果。FS 随后清理请求，FS_KEEP 不清理。 */
#define FS(...) cleaned_up(FS_KEEP(__VA_ARGS__))
#define FS_KEEP(name, ...) \
  fs_result( \
      uv_fs_##name(chosen_loop, &fs, __VA_ARGS__, chosen_loop ? on_fs : NULL))

static uv_loop_t loop;
static uv_loop_t* chosen_loop; /* 同步的用法里是 NULL */
static uv_fs_t fs;
static struct job holder;
static char directory[] = "/tmp/uvpool-test-XXXXXX";
static int callbacks;

enum { NO_CALLBACK = 1000 };

static inline void set_up(bool is_async) {
  assert_ok(uv_loop_init(&loop));
  chosen_loop = is_async ? &loop : NULL;
}

/* 只用一个线程，并且占住它：此后提交的请求都停在排队中。 */
static inline void set_up_blocked(void) {
  set_pool_size(1);
  set_up(true);
  occupy(&holder, 1);
}

static inline void release_and_finish(void) {
  release(&holder);
  finish(&loop);
}

static inline int remove_entry(const char* path, const struct stat* status,
                               int type, struct FTW* where) {
  (void)status, (void)type, (void)where;
  return remove(path);
}

static inline void remove_directory(void) {
  nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* 进入一个空目录，进程退出时连同内容一起删掉。 */
static inline void enter_new_directory(void) {
  assert_non_null(mkdtemp(directory));
  assert_ok(atexit(remove_directory));
  assert_ok(chdir(directory));
}

/* 一个内容是 text 的临时文件，进程结束时自动消失。 */
static inline uv_file file_with(const char* text) {
  uv_file file = fileno(tmpfile());
  assert_int_equal(pwrite(file, text, strlen(text), 0), strlen(text));
  return file;
}

/* 每种回调都把得到的状态记到 data 指向的地方。 */
static inline void record(void* data, int status) {
  callbacks++;
  if (data != NULL)
    *(int*)data = status;
}

static inline void on_fs(uv_fs_t* req) {
  record(req->data, (int)req->result);
}

/* 异步的用法里，等唯一的回调到来。 */
static inline void await_callback(int returned) {
  int before = callbacks;
  assert_ok(returned);
  assert_ok(uv_run(&loop, UV_RUN_DEFAULT));
  assert_int_equal(callbacks, before + 1);
}

static inline ssize_t fs_result(int returned) {
  if (chosen_loop != NULL)
    await_callback(returned);
  else
    assert_int_equal(returned, fs.result);
  return fs.result;
}

static inline ssize_t cleaned_up(ssize_t result) {
  uv_fs_req_cleanup(&fs);
  return result;
}

/* 创建一个内容是 text 的文件，返回可以读写的描述符。 */
static inline uv_file create(const char* path, const char* text) {
  uv_file file = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
  assert_int_equal(pwrite(file, text, strlen(text), 0), strlen(text));
  return file;
}
