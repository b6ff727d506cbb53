/* 在另一个线程里关闭线程池，测试就能观察“正在关闭”的那段时间。 */
#pragma once

/* 开始关闭已经启动的线程池，等到退出消息入队才返回。 */
void begin_cleanup(void);

/* 等关闭完成。 */
void await_cleanup(void);
