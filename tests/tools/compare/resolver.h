/* 假的域名解析。程序自己定义了 getaddrinfo 和 getnameinfo，两个库就都不会真的去查。
 *
 * 名字是 "slow" 的查询停在 slow_lookups 上，"missing" 查不到，其余的立即得到 127.0.0.1，
 * ai_canonname 是收到的名字。反查总是立即得到 "mock" 和 "echo"。 */
#pragma once

#include <kit.h>

extern struct gate slow_lookups;

/* 已经开始的查询数。 */
extern _Atomic int lookups_started;
