/* 查询和随机数的请求，以及它们的回调。查询都只用数字地址，不碰网络。 */
#pragma once

#include <both_ways.h>

static uv_getaddrinfo_t lookup;
static uv_getnameinfo_t reverse;
static uv_random_t dice;
static char noise[64];

static const struct addrinfo numeric = {
    .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
enum { NUMERIC_NAMES = NI_NUMERICHOST | NI_NUMERICSERV };

static inline void on_lookup(uv_getaddrinfo_t* req, int status,
                             struct addrinfo* res) {
  assert_ptr_equal(res, req->addrinfo);
  assert_int_equal(res != NULL, status == 0);
  record(req->data, status);
}

static inline void on_reverse(uv_getnameinfo_t* req, int status,
                              const char* host, const char* service) {
  assert_ptr_equal(host, status == 0 ? req->host : NULL);
  assert_ptr_equal(service, status == 0 ? req->service : NULL);
  record(req->data, status);
}

static inline void on_dice(uv_random_t* req, int status, void* buf,
                           size_t buflen) {
  assert_true(buf == noise && buflen == sizeof(noise));
  record(req->data, status);
}
