/**
 * @file
 * @brief 取消请求的公开接口。
 */
#pragma once

#include <uv/req.h>

int uv_cancel(uv_req_t* req);
