/**
 * @file
 * @brief 关闭整个库：等线程池做完已经接收的任务，再收回工作线程。
 *
 * 关闭只在使用者要求时发生。这里故意不登记析构函数或 atexit：
 * exit 可能在任何线程、任何时刻被调用，那时等工作线程，可能永远等不到。
 */
#include <fatal.h>
#include <pool.h>

/** 保证关闭只做一次，后来的调用者也等到它做完。 */
static uv_once_t shutdown_once = UV_ONCE_INIT;

/**
 * 关闭只对本进程有效，子进程从头再来。从未启动的线程池没登记过 reset_once，所以这里也要重置它。
 * @context 刚 fork 出的子进程里唯一的线程，不持锁。
 */
static void forget_shutdown(void) {
  shutdown_once = (uv_once_t)UV_ONCE_INIT;
  uv__threadpool_free_threads();
  uv__pool = (struct uv__pool){.once = UV_ONCE_INIT};
}

/**
 * 关闭时要做的全部事情。
 * @context 最先调用 uv_library_shutdown 的线程，不持锁。
 */
static void shut_down(void) {
  uv__check(pthread_atfork(NULL, NULL, forget_shutdown), "pthread_atfork");
  uv__threadpool_cleanup();
}

/**
 * 等已经接收的请求都执行完、工作线程都退出。可以重复调用。
 *
 * 此后提交请求得到 UV_EINVAL。循环不受影响：执行完的请求仍然由 uv_run 交付。
 * @context 工作线程以外的线程，不持锁。
 */
void uv_library_shutdown(void) {
  uv_once(&shutdown_once, shut_down);
}
