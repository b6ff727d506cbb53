/**
 * @file
 * @brief 由地址查名字。它同样要问别的机器，所以也是慢任务。
 */
#include <string.h>

#include <dns_error.h>
#include <queue.h>
#include <work.h>

/** 这种地址占多少字节；不支持的种类是 0。 */
static socklen_t address_size(const struct sockaddr* address) {
  if (address->sa_family == AF_INET)
    return sizeof(struct sockaddr_in);
  return address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : 0;
}

/**
 * 查询，记下结果。
 * @context 工作线程，或者同步调用者的线程；不持锁。
 */
static void uv__getnameinfo_work(struct uv__work* w) {
  uv_getnameinfo_t* req = container_of(w, uv_getnameinfo_t, work_req);
  const struct sockaddr* address = (const struct sockaddr*)&req->address;

  req->retcode = uv__dns_error(
      getnameinfo(address, address_size(address), req->host, sizeof(req->host),
                  req->service, sizeof(req->service), req->flags));
}

/**
 * 调用使用者的回调。
 * @context 循环线程，不持锁。
 */
static void uv__getnameinfo_done(struct uv__work* w, int status) {
  uv_getnameinfo_t* req = container_of(w, uv_getnameinfo_t, work_req);

  if (status == UV_ECANCELED)
    req->retcode = UV_EAI_CANCELED;
  if (req->retcode == 0)
    req->cb(req, 0, req->host, req->service);
  else
    req->cb(req, req->retcode, NULL, NULL);
}

/**
 * 查一个 IPv4 或 IPv6 地址的主机名和服务名。地址会复制。
 * @return 0 或错误码。同步查到的名字在 req->host 和 req->service 里。
 * @context 有回调时是循环线程，否则是任何线程；不持锁。
 */
int uv_getnameinfo(uv_loop_t* loop, uv_getnameinfo_t* req, uv_getnameinfo_cb cb,
                   const struct sockaddr* address, int flags) {
  if (req == NULL || address == NULL || address_size(address) == 0)
    return UV_EINVAL;
  if (cb != NULL && loop == NULL)
    return UV_EINVAL;

  *req = (uv_getnameinfo_t){.data = req->data,
                            .type = UV_GETNAMEINFO,
                            .loop = loop,
                            .cb = cb,
                            .flags = flags};
  memcpy(&req->address, address, address_size(address));
  if (cb != NULL)
    return uv__work_submit(loop, &req->work_req, UV__WORK_SLOW_IO,
                           uv__getnameinfo_work, uv__getnameinfo_done);
  uv__getnameinfo_work(&req->work_req);
  return req->retcode;
}

/** 把 "127.0.0.1" 这样的文字和端口号拼成一个地址。返回 0 或 UV_EINVAL。 */
int uv_ip4_addr(const char* ip, int port, struct sockaddr_in* address) {
  *address =
      (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
  if (ip == NULL || inet_pton(AF_INET, ip, &address->sin_addr) != 1)
    return UV_EINVAL;
  return 0;
}
