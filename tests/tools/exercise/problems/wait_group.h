/* 等待组。题目在 doc/exercises.md 里；评分用的是书里的这份头文件。 */
#pragma once

struct wait_group; /* 里面有什么，由你决定。 */

/* 建立一个计数是 0 的等待组。 */
struct wait_group* wait_group_create(void);

/* 计数加上 count。count 至少是 1。 */
void wait_group_add(struct wait_group* group, int count);

/* 计数减一。调用时计数不会是 0。 */
void wait_group_done(struct wait_group* group);

/* 等到计数归零；本来就是 0，就立即返回。 */
void wait_group_wait(struct wait_group* group);

/* 释放等待组。调用时计数是 0，每个 wait 都已经返回了；done 却可能还没有返回。 */
void wait_group_destroy(struct wait_group* group);
