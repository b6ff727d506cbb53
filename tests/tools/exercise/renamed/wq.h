/* 第 1 版的答案包含这个头文件；它的内容如今在 pool.h 里。 */
#include <pool.h>
