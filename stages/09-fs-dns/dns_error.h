/**
 * @file
 * @brief 域名查询的错误码。
 */
#pragma once

int uv__dns_error(int code);
