/* 不让写者挨饿的读写锁。题目在 doc/exercises.md 里；评分用的是书里的这份头文件。 */
#pragma once

struct rw_lock; /* 里面有什么，由你决定。 */

struct rw_lock* rw_lock_create(void);

/* 以读者的身份拿锁和放开。拿着锁的线程不会再来拿一次。 */
void rw_lock_begin_read(struct rw_lock* lock);
void rw_lock_end_read(struct rw_lock* lock);

/* 以写者的身份拿锁和放开。 */
void rw_lock_begin_write(struct rw_lock* lock);
void rw_lock_end_write(struct rw_lock* lock);

/* 释放这把锁。调用时，别的调用都已经返回了，也没有人拿着它。 */
void rw_lock_destroy(struct rw_lock* lock);
