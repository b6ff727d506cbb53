/* 等线程池进入某个状态。 */
#pragma once

/* 等到恰好有 count 个工作线程空闲。 */
void await_idle(int count);
