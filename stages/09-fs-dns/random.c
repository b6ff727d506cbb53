/**
 * @file
 * @brief 向内核要随机数。要得多就算得久，刚开机时还可能要等，所以也交给线程池。
 */
#include <sys/random.h>

#include <queue.h>
#include <work.h>

/** 把 buf 填满。返回 0 或错误码。 */
static int fill_random(char* buf, size_t buflen) {
  for (size_t filled = 0; filled < buflen;) {
    ssize_t size = getrandom(buf + filled, buflen - filled, 0);
    if (size >= 0)
      filled += size;
    else if (errno != EINTR)
      return -errno;
  }
  return 0;
}

/**
 * 取随机数，记下结果。
 * @context 工作线程，不持锁。
 */
static void uv__random_work(struct uv__work* w) {
  uv_random_t* req = container_of(w, uv_random_t, work_req);
  req->status = fill_random(req->buf, req->buflen);
}

/**
 * 调用使用者的回调。
 * @context 循环线程，不持锁。
 */
static void uv__random_done(struct uv__work* w, int status) {
  uv_random_t* req = container_of(w, uv_random_t, work_req);
  req->cb(req, status != 0 ? status : req->status, req->buf, req->buflen);
}

/**
 * 用可以当作密钥的随机字节填满 buf。cb 是 NULL 就当场执行，这时不碰 loop 和 req。
 * @return 0 或错误码：buflen 达到 2 GiB 是 UV_E2BIG，flags 不是 0 是 UV_EINVAL。
 * @context 有回调时是循环线程，否则是任何线程；不持锁。
 */
int uv_random(uv_loop_t* loop, uv_random_t* req, void* buf, size_t buflen,
              unsigned flags, uv_random_cb cb) {
  if (buflen > INT32_MAX)
    return UV_E2BIG;
  if (flags != 0)
    return UV_EINVAL;
  if (cb == NULL)
    return fill_random(buf, buflen);
  if (loop == NULL || req == NULL)
    return UV_EINVAL;

  *req = (uv_random_t){.data = req->data,
                       .type = UV_RANDOM,
                       .loop = loop,
                       .cb = cb,
                       .buf = buf,
                       .buflen = buflen};
  return uv__work_submit(loop, &req->work_req, UV__WORK_CPU, uv__random_work,
                         uv__random_done);
}
