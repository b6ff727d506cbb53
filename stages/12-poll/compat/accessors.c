/**
 * @file
 * @brief 不必知道结构体的布局，就能读写循环、句柄和请求。给别的语言写绑定时用得上。
 *
 * 涉及某个循环、句柄或请求的，都在循环线程里调用，不持锁。
 */
#include <stdarg.h>

#include <loop.h>

/** 一种句柄或请求。 */
struct kind {
  unsigned type;    /**< 它的 type */
  const char* name; /**< 名字 */
  size_t size;      /**< 结构体的字节数 */
};

/** 各种句柄。 */
static const struct kind handle_kinds[] = {
    {UV_ASYNC, "async", sizeof(uv_async_t)},
    {UV_CHECK, "check", sizeof(uv_check_t)},
    {UV_IDLE, "idle", sizeof(uv_idle_t)},
    {UV_POLL, "poll", sizeof(uv_poll_t)},
    {UV_PREPARE, "prepare", sizeof(uv_prepare_t)},
    {UV_SIGNAL, "signal", sizeof(uv_signal_t)},
    {UV_TIMER, "timer", sizeof(uv_timer_t)},
    {UV_UNKNOWN_HANDLE, NULL, SIZE_MAX},
};

/** 各种请求。 */
static const struct kind request_kinds[] = {
    {UV_FS, "fs", sizeof(uv_fs_t)},
    {UV_GETADDRINFO, "getaddrinfo", sizeof(uv_getaddrinfo_t)},
    {UV_GETNAMEINFO, "getnameinfo", sizeof(uv_getnameinfo_t)},
    {UV_RANDOM, "random", sizeof(uv_random_t)},
    {UV_WORK, "work", sizeof(uv_work_t)},
    {UV_UNKNOWN_REQ, NULL, SIZE_MAX},
};

/** 在表里找 type，找不到就得到最后一行。 */
static const struct kind* find_kind(const struct kind* kind, unsigned type) {
  while (kind->name != NULL && kind->type != type)
    kind++;
  return kind;
}

/** 这种句柄的名字；不认识的是 NULL。 */
const char* uv_handle_type_name(uv_handle_type type) {
  return find_kind(handle_kinds, type)->name;
}

/** 这种句柄的字节数；不认识的是 SIZE_MAX。 */
size_t uv_handle_size(uv_handle_type type) {
  return find_kind(handle_kinds, type)->size;
}

/** 句柄的 type。 */
uv_handle_type uv_handle_get_type(const uv_handle_t* handle) {
  return handle->type;
}

/** 句柄的 loop。 */
uv_loop_t* uv_handle_get_loop(const uv_handle_t* handle) {
  return handle->loop;
}

/** 句柄的 data。 */
void* uv_handle_get_data(const uv_handle_t* handle) {
  return handle->data;
}

/** 设置句柄的 data。 */
void uv_handle_set_data(uv_handle_t* handle, void* data) {
  handle->data = data;
}

/** 句柄是否被引用，见 uv_ref。 */
int uv_has_ref(const uv_handle_t* handle) {
  return (handle->flags & UV_HANDLE_REF) != 0;
}

/** 这种请求的名字；不认识的是 NULL。 */
const char* uv_req_type_name(uv_req_type type) {
  return find_kind(request_kinds, type)->name;
}

/** 这种请求的字节数；不认识的是 SIZE_MAX。 */
size_t uv_req_size(uv_req_type type) {
  return find_kind(request_kinds, type)->size;
}

/** 请求的 type。 */
uv_req_type uv_req_get_type(const uv_req_t* req) {
  return req->type;
}

/** 请求的 data。 */
void* uv_req_get_data(const uv_req_t* req) {
  return req->data;
}

/** 设置请求的 data。 */
void uv_req_set_data(uv_req_t* req, void* data) {
  req->data = data;
}

/** 循环的字节数。 */
size_t uv_loop_size(void) {
  return sizeof(uv_loop_t);
}

/** 循环的 data。 */
void* uv_loop_get_data(const uv_loop_t* loop) {
  return loop->data;
}

/** 设置循环的 data。 */
void uv_loop_set_data(uv_loop_t* loop, void* data) {
  loop->data = data;
}

/** 只有 UV_LOOP_BLOCK_SIGNAL 一个选项，信号只能是 SIGPROF；别的选项返回 UV_ENOSYS。 */
int uv_loop_configure(uv_loop_t* loop, uv_loop_option option, ...) {
  va_list args;
  if (option != UV_LOOP_BLOCK_SIGNAL)
    return UV_ENOSYS;

  va_start(args, option);
  int signum = va_arg(args, int);
  va_end(args);
  if (signum != SIGPROF)
    return UV_EINVAL;
  loop->blocks_sigprof = true;
  return 0;
}
