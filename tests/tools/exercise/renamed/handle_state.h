/* 第 1 版的答案包含这个头文件；它的内容如今在 loop.h 里。 */
#include <loop.h>
