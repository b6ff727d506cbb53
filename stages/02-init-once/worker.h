/**
 * @file
 * @brief 工作线程的主循环。
 */
#pragma once

void uv__worker(void);
