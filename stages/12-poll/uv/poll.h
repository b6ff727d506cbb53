/**
 * @file
 * @brief poll 句柄的公开接口。
 */
#pragma once

#include <uv/loop_types.h>

typedef int uv_os_sock_t;           /**< 套接字 */
typedef struct uv_poll_s uv_poll_t; /**< poll 句柄 */

/** 描述符就绪时的回调。status 是 0，或者表示出了错、句柄已经停下的 UV_EBADF。 */
typedef void (*uv_poll_cb)(uv_poll_t* handle, int status, int events);

/** 可以等的事件，能按位组合。 */
enum uv_poll_event {
  UV_READABLE = 1,    /**< 读不会阻塞 */
  UV_WRITABLE = 2,    /**< 写不会阻塞 */
  UV_DISCONNECT = 4,  /**< 对方不会再写了 */
  UV_PRIORITIZED = 8, /**< 有带外数据，或者 sysfs 的文件变了 */
};

/** poll 句柄：描述符就绪时，在循环线程里执行一个回调。读写仍由使用者自己做。 */
struct uv_poll_s {
  UV_HANDLE_FIELDS
  uv_poll_cb poll_cb;  /**< 就绪时调用 */
  uv__io_t io_watcher; /**< 句柄活动时，它启动着 */
};

int uv_poll_init(uv_loop_t* loop, uv_poll_t* handle, int fd);
int uv_poll_init_socket(uv_loop_t* loop, uv_poll_t* handle,
                        uv_os_sock_t socket);
int uv_poll_start(uv_poll_t* handle, int events, uv_poll_cb cb);
int uv_poll_stop(uv_poll_t* handle);
