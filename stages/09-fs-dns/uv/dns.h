/**
 * @file
 * @brief 域名查询的公开接口。
 *
 * 和文件操作一样，回调是 NULL 就当场执行，直接返回结果。
 */
#pragma once

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <uv/req.h>

struct addrinfo; /* 严格的 C11 模式下，netdb.h 不声明它。 */

typedef struct uv_getaddrinfo_s uv_getaddrinfo_t; /**< 由名字查地址的请求 */
typedef struct uv_getnameinfo_s uv_getnameinfo_t; /**< 由地址查名字的请求 */

/** 查到地址时的回调。res 归使用者，用 uv_freeaddrinfo 释放；失败时是 NULL。 */
typedef void (*uv_getaddrinfo_cb)(uv_getaddrinfo_t* req, int status,
                                  struct addrinfo* res);

/** 查到名字时的回调。两个字符串都在 req 里；失败时都是 NULL。 */
typedef void (*uv_getnameinfo_cb)(uv_getnameinfo_t* req, int status,
                                  const char* hostname, const char* service);

/** 由名字查地址的请求，内存由使用者提供。和 uv_fs_t 一样，字段只由当时的主人访问，不用锁。 */
struct uv_getaddrinfo_s {
  UV_REQ_FIELDS
  uv_loop_t* loop;           /**< 提交到了哪个循环 */
  struct addrinfo* addrinfo; /**< 查到的地址 */

  /* 以下是私有的。 */
  uv_getaddrinfo_cb cb;             /**< 回调 */
  struct uv__addrinfo_query* query; /**< 参数的副本 */
  int retcode;                      /**< 0 或错误码 */
};

/** 由地址查名字的请求，内存由使用者提供。和 uv_fs_t 一样，字段只由当时的主人访问，不用锁。 */
struct uv_getnameinfo_s {
  UV_REQ_FIELDS
  uv_loop_t* loop;  /**< 提交到了哪个循环 */
  char host[1025];  /**< 查到的主机名；长度是 NI_MAXHOST */
  char service[32]; /**< 查到的服务名；长度是 NI_MAXSERV */

  /* 以下是私有的。 */
  uv_getnameinfo_cb cb;            /**< 回调 */
  struct sockaddr_storage address; /**< 地址的副本 */
  int flags;                       /**< 原样交给 getnameinfo */
  int retcode;                     /**< 0 或错误码 */
};

int uv_getaddrinfo(uv_loop_t* loop, uv_getaddrinfo_t* req, uv_getaddrinfo_cb cb,
                   const char* hostname, const char* service,
                   const struct addrinfo* hints);
void uv_freeaddrinfo(struct addrinfo* addresses);
int uv_getnameinfo(uv_loop_t* loop, uv_getnameinfo_t* req, uv_getnameinfo_cb cb,
                   const struct sockaddr* address, int flags);
int uv_ip4_addr(const char* ip, int port, struct sockaddr_in* address);
