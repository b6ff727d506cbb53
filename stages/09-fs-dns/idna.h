/**
 * @file
 * @brief 国际化域名。
 */
#pragma once

/** 转换后的主机名最多占这么多字节，包括结尾的 0。 */
#define UV__HOSTNAME_SIZE 256

int uv__idna_toascii(const char* name, char ascii[UV__HOSTNAME_SIZE]);
