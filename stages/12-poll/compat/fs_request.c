/**
 * @file
 * @brief 文件请求的一生：记下参数，执行或提交，交付，清理。
 *
 * 异步请求执行时，调用者多半已经返回了，所以路径和 bufs 数组都要复制。
 * bufs 指向的数据不复制，使用者要让它一直有效，直到回调。
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <fs_perform.h>
#include <fs_request.h>
#include <queue.h>
#include <work.h>

/** 这种操作需要的参数是否都给对了。 */
static bool has_arguments(uv_fs_type fs_type, const struct uv__fs_args* args) {
  switch (fs_type) {
    case UV_FS_CLOSE:
    case UV_FS_FCHMOD:
    case UV_FS_FCHOWN:
    case UV_FS_FDATASYNC:
    case UV_FS_FSTAT:
    case UV_FS_FSYNC:
    case UV_FS_FTRUNCATE:
    case UV_FS_FUTIME:
    case UV_FS_SENDFILE:
      return true;
    case UV_FS_READ:
    case UV_FS_WRITE:
      return args->bufs != NULL && args->nbufs > 0;
    case UV_FS_READDIR:
      return args->dir != NULL && args->dir->dirents != NULL;
    case UV_FS_CLOSEDIR:
      return args->dir != NULL;
    case UV_FS_COPYFILE:
      return args->path != NULL && args->new_path != NULL &&
             (args->flags & ~UV__COPYFILE_FLAGS) == 0;
    case UV_FS_LINK:
    case UV_FS_RENAME:
    case UV_FS_SYMLINK:
      return args->path != NULL && args->new_path != NULL;
    default:
      return args->path != NULL;
  }
}

/** 把一个或两个路径复制到同一块内存里。返回 0 或 UV_ENOMEM。 */
static int copy_paths(uv_fs_t* req) {
  struct uv__fs_args* args = &req->args;
  size_t size = strlen(args->path) + 1;
  size_t new_size = args->new_path != NULL ? strlen(args->new_path) + 1 : 0;

  req->heap_paths = malloc(size + new_size);
  if (req->heap_paths == NULL)
    return UV_ENOMEM;
  req->path = args->path = memcpy(req->heap_paths, args->path, size);
  if (args->new_path != NULL)
    args->new_path = memcpy(req->heap_paths + size, args->new_path, new_size);
  return 0;
}

/** 复制 bufs 数组；请求里放得下就不分配内存。返回 0 或 UV_ENOMEM。 */
static int copy_bufs(uv_fs_t* req) {
  size_t size = req->args.nbufs * sizeof(uv_buf_t);
  uv_buf_t* copy = req->small_bufs;

  if (size > sizeof(req->small_bufs))
    copy = req->heap_bufs = malloc(size);
  if (copy == NULL)
    return UV_ENOMEM;
  req->args.bufs = memcpy(copy, req->args.bufs, size);
  return 0;
}

/** 让请求不再依赖调用者的路径和数组。没有哪种操作两样都用。 */
static int copy_arguments(uv_fs_t* req) {
  if (req->args.path != NULL)
    return copy_paths(req);
  return req->args.bufs != NULL ? copy_bufs(req) : 0;
}

/** 释放 bufs 数组的副本。 */
static void free_bufs(uv_fs_t* req) {
  free(req->heap_bufs);
  req->heap_bufs = NULL;
}

/**
 * 执行操作，记下结果。
 * @context 工作线程，或者同步调用者的线程；不持锁。
 */
static void uv__fs_work(struct uv__work* w) {
  uv_fs_t* req = container_of(w, uv_fs_t, work_req);
  req->result = uv__fs_perform(req);
}

/**
 * 调用使用者的回调。路径先留着，回调里还可以读。
 * @context 循环线程，不持锁。
 */
static void uv__fs_done(struct uv__work* w, int status) {
  uv_fs_t* req = container_of(w, uv_fs_t, work_req);

  free_bufs(req);
  if (status == UV_ECANCELED)
    req->result = UV_ECANCELED;
  req->cb(req);
}

/**
 * 复制参数，再把请求交给线程池。失败时不留下任何要释放的东西。
 * @context 循环线程，不持锁。
 */
static int submit(uv_fs_t* req) {
  int err = req->loop != NULL ? copy_arguments(req) : UV_EINVAL;
  if (err == 0)
    err = uv__work_submit(req->loop, &req->work_req, UV__WORK_FAST_IO,
                          uv__fs_work, uv__fs_done);
  if (err != 0)
    uv_fs_req_cleanup(req);
  return err;
}

/**
 * 开始一次文件操作：有回调就提交，没有就当场执行。除了 data 和 statbuf，原有的内容都作废。
 * @context 有回调时是循环线程，否则是任何线程；不持锁。
 */
int uv__fs_start(uv_loop_t* loop, uv_fs_t* req, uv_fs_cb cb, uv_fs_type fs_type,
                 const struct uv__fs_args* args) {
  if (req == NULL)
    return UV_EINVAL;
  *req = (uv_fs_t){.data = req->data,
                   .type = UV_FS,
                   .fs_type = fs_type,
                   .loop = loop,
                   .cb = cb,
                   .ptr = args->dir,
                   .path = args->path,
                   .statbuf = req->statbuf,
                   .args = *args};
  if (!has_arguments(fs_type, args))
    return UV_EINVAL;
  if (cb != NULL)
    return submit(req);

  bool rewrites_path = fs_type == UV_FS_MKDTEMP || fs_type == UV_FS_MKSTEMP;
  if (rewrites_path && copy_paths(req) != 0)
    return UV_ENOMEM;
  uv__fs_work(&req->work_req);
  return (int)req->result;
}

/**
 * 释放请求持有的内存，不包括请求本身。可以重复调用。
 * @context 任何线程，不持锁；请求不能在途。
 */
void uv_fs_req_cleanup(uv_fs_t* req) {
  if (req == NULL)
    return;
  free_bufs(req);
  free(req->heap_paths);
  req->path = req->heap_paths = NULL;
  uv__fs_free_result(req);
}
