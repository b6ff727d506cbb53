/**
 * @file
 * @brief 由名字查地址。对方的服务器可能几秒钟都不回答，所以是慢任务。
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <dns_error.h>
#include <idna.h>
#include <queue.h>
#include <work.h>

/** 一次查询的参数和它们的副本，放在同一块内存里。 */
struct uv__addrinfo_query {
  const char* hostname;         /**< NULL，或者指向 hostname_copy */
  const char* service;          /**< NULL，或者指向 service_copy */
  const struct addrinfo* hints; /**< NULL，或者指向 hints_copy */
  struct addrinfo hints_copy;   /**< 对结果的要求 */
  char hostname_copy[UV__HOSTNAME_SIZE]; /**< 已经转成 ASCII 的主机名 */
  char service_copy[];                   /**< 服务名或端口号 */
};

/** 复制参数。返回 0 或错误码；即使失败，req->query 也要释放。 */
static int copy_query(uv_getaddrinfo_t* req, const char* hostname,
                      const char* service, const struct addrinfo* hints) {
  size_t service_size = service != NULL ? strlen(service) + 1 : 0;
  struct uv__addrinfo_query* query = calloc(1, sizeof(*query) + service_size);
  if (query == NULL)
    return UV_ENOMEM;

  req->query = query;
  if (hints != NULL)
    query->hints = memcpy(&query->hints_copy, hints, sizeof(*hints));
  if (service != NULL)
    query->service = memcpy(query->service_copy, service, service_size);
  if (hostname == NULL)
    return 0;
  query->hostname = query->hostname_copy;
  return uv__idna_toascii(hostname, query->hostname_copy);
}

/**
 * 查询，记下结果。
 * @context 工作线程，或者同步调用者的线程；不持锁。
 */
static void uv__getaddrinfo_work(struct uv__work* w) {
  uv_getaddrinfo_t* req = container_of(w, uv_getaddrinfo_t, work_req);
  const struct uv__addrinfo_query* query = req->query;

  req->retcode = uv__dns_error(getaddrinfo(query->hostname, query->service,
                                           query->hints, &req->addrinfo));
}

/**
 * 释放参数的副本，调用使用者的回调。
 * @context 循环线程，不持锁。
 */
static void uv__getaddrinfo_done(struct uv__work* w, int status) {
  uv_getaddrinfo_t* req = container_of(w, uv_getaddrinfo_t, work_req);

  free(req->query);
  if (status == UV_ECANCELED)
    req->retcode = UV_EAI_CANCELED;
  req->cb(req, req->retcode, req->addrinfo);
}

/**
 * 提交查询；没有回调就当场执行。返回 0 或错误码。
 * @context 有回调时是循环线程，否则是任何线程；不持锁。
 */
static int start_query(uv_getaddrinfo_t* req) {
  if (req->cb != NULL)
    return uv__work_submit(req->loop, &req->work_req, UV__WORK_SLOW_IO,
                           uv__getaddrinfo_work, uv__getaddrinfo_done);
  uv__getaddrinfo_work(&req->work_req);
  return req->retcode;
}

/**
 * 查 hostname 的地址和 service 的端口，两者至少要给一个。参数都会复制，
 * 主机名可以是 UTF-8 的中文域名。
 * @return 0 或错误码。同步查到的地址在 req->addrinfo 里。
 * @context 有回调时是循环线程，否则是任何线程；不持锁。
 */
int uv_getaddrinfo(uv_loop_t* loop, uv_getaddrinfo_t* req, uv_getaddrinfo_cb cb,
                   const char* hostname, const char* service,
                   const struct addrinfo* hints) {
  if (req == NULL || (hostname == NULL && service == NULL))
    return UV_EINVAL;
  if (cb != NULL && loop == NULL)
    return UV_EINVAL;

  *req = (uv_getaddrinfo_t){
      .data = req->data, .type = UV_GETADDRINFO, .loop = loop, .cb = cb};
  int err = copy_query(req, hostname, service, hints);
  if (err == 0)
    err = start_query(req);

  bool is_in_flight = err == 0 && cb != NULL;
  if (!is_in_flight)
    free(req->query);
  return err;
}

/** 释放查到的地址。可以传 NULL。 */
void uv_freeaddrinfo(struct addrinfo* addresses) {
  if (addresses != NULL)
    freeaddrinfo(addresses);
}
