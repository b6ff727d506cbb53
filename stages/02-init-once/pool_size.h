/**
 * @file
 * @brief 线程池该有几个线程。
 */
#pragma once

/** 没有设置 UV_THREADPOOL_SIZE 时的线程数。 */
#define DEFAULT_THREADPOOL_SIZE 4

/** 线程数的最大值。 */
#define MAX_THREADPOOL_SIZE 1024

unsigned uv__threadpool_size(void);
