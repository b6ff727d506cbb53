/**
 * @file
 * @brief 容器给进程的 CPU 配额。
 */
#pragma once

unsigned uv__cpu_quota(const char* mount, const char* group);
