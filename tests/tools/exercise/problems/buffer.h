/* 可以关闭的有界缓冲区。题目在 doc/exercises.md 里；评分用的是书里的这份头文件。 */
#pragma once

#include <stdbool.h>

struct buffer; /* 里面有什么，由你决定。 */

/* 建立一个能放 capacity 个整数的缓冲区。capacity 至少是 1。 */
struct buffer* buffer_create(int capacity);

/* 放入 item，满了就等。缓冲区关闭了就返回 false，item 不放入。 */
bool buffer_put(struct buffer* buffer, int item);

/* 取出最早放入的一个，空了就等。缓冲区关闭了、而且已经取空，就返回 false。 */
bool buffer_get(struct buffer* buffer, int* item);

/* 关闭缓冲区，不等它被取空。可以调用多次。 */
void buffer_close(struct buffer* buffer);

/* 释放缓冲区，里面可能还有东西。调用时，别的调用都已经返回了。 */
void buffer_destroy(struct buffer* buffer);
