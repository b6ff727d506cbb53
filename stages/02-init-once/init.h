/**
 * @file
 * @brief 线程池的启动。
 */
#pragma once

void uv__threadpool_start(void);
void uv__threadpool_free_threads(void);
