/**
 * @file
 * @brief 收件箱的状态和操作。
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include <queue.h>
#include <uv/inbox_type.h>

extern QUEUE uv__inbox_bottom;

/** top 的取值：收件箱关着。 */
#define INBOX_CLOSED NULL

/** top 的取值：收件箱开着，但是空的。 */
#define INBOX_EMPTY (&uv__inbox_bottom)

bool uv__inbox_push(struct uv__inbox* inbox, QUEUE* node);
bool uv__inbox_has_nodes(struct uv__inbox* inbox);
bool uv__inbox_collect(struct uv__inbox* inbox, QUEUE* h);
bool uv__inbox_close(struct uv__inbox* inbox, QUEUE* h);
void uv__inbox_open(struct uv__inbox* inbox);
