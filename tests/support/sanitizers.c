/* TSan 的默认选项：发现问题就停下；允许 fork 出的子进程创建线程；退出时不多等。 */
const char* __tsan_default_options(void);
const char* __tsan_default_options(void) {
  return "halt_on_error=1 die_after_fork=0 atexit_sleep_ms=0";
}
