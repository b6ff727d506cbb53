/**
 * @file
 * @brief 线程池的关闭。
 */
#pragma once

void uv__threadpool_cleanup(void);
