/**
 * @file
 * @brief 其余的公开接口：让为 libuv 写的程序不改就能编译。
 */
#pragma once

/* libuv 的 uv.h 带进了这些头文件，不少程序因此没有自己包含。 */
#include <netinet/tcp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <termios.h>

#include <uv/dns.h>
#include <uv/fs_api.h>
#include <uv/thread_api.h>

/** uv_loop_configure 的选项，取值与 libuv 一致。 */
typedef enum {
  UV_LOOP_BLOCK_SIGNAL,       /**< 等待时屏蔽 SIGPROF */
  UV_METRICS_IDLE_TIME,       /**< 统计空闲的时间 */
  UV_LOOP_USE_IO_URING_SQPOLL /**< 用 io_uring 做文件操作 */
} uv_loop_option;

int uv_loop_configure(uv_loop_t* loop, uv_loop_option option, ...);
void* uv_loop_get_data(const uv_loop_t* loop);
void uv_loop_set_data(uv_loop_t* loop, void* data);
size_t uv_loop_size(void);

void* uv_handle_get_data(const uv_handle_t* handle);
void uv_handle_set_data(uv_handle_t* handle, void* data);
uv_loop_t* uv_handle_get_loop(const uv_handle_t* handle);
uv_handle_type uv_handle_get_type(const uv_handle_t* handle);
const char* uv_handle_type_name(uv_handle_type type);
size_t uv_handle_size(uv_handle_type type);
int uv_has_ref(const uv_handle_t* handle);

void* uv_req_get_data(const uv_req_t* req);
void uv_req_set_data(uv_req_t* req, void* data);
uv_req_type uv_req_get_type(const uv_req_t* req);
const char* uv_req_type_name(uv_req_type type);
size_t uv_req_size(uv_req_type type);

int uv_ip6_addr(const char* ip, int port, struct sockaddr_in6* address);
int uv_translate_sys_error(int sys_errno);
char* uv_err_name_r(int err, char* buf, size_t size);
char* uv_strerror_r(int err, char* buf, size_t size);
int uv_os_getenv(const char* name, char* buf, size_t* size);
int uv_os_setenv(const char* name, const char* value);
int uv_os_unsetenv(const char* name);
unsigned int uv_available_parallelism(void);
