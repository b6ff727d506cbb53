/* 顶替书里线程池的各个文件。有了它，关闭还没写的线程池也能链接。 */
#include <stdio.h>
#include <stdlib.h>

#include <pool.h>

__attribute__((weak)) void uv__threadpool_cleanup(void) {
  fputs("实际上：uv__threadpool_cleanup 还没写。\n", stderr);
  abort();
}
