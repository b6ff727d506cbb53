/**
 * @file
 * @brief 其余的线程函数和同步原语。它们在任何线程里都可以调用。
 */
#pragma once

#include <stdint.h>

#include <uv/thread.h>

typedef pthread_key_t uv_key_t; /**< 每个线程各有一份的指针 */

uv_thread_t uv_thread_self(void);
int uv_thread_equal(const uv_thread_t* a, const uv_thread_t* b);
int uv_thread_detach(uv_thread_t* tid);
int uv_thread_getname(uv_thread_t* tid, char* name, size_t size);

int uv_key_create(uv_key_t* key);
void uv_key_delete(uv_key_t* key);
void* uv_key_get(uv_key_t* key);
void uv_key_set(uv_key_t* key, void* value);

int uv_mutex_init_recursive(uv_mutex_t* mutex);
int uv_mutex_trylock(uv_mutex_t* mutex);
int uv_sem_trywait(uv_sem_t* sem);
int uv_cond_timedwait(uv_cond_t* cond, uv_mutex_t* mutex, uint64_t timeout);

/* 严格的 C11 模式下，glibc 不声明这两种类型。 */
#if !defined(__GLIBC__) || defined(PTHREAD_BARRIER_SERIAL_THREAD)
typedef pthread_rwlock_t uv_rwlock_t;   /**< 读写锁 */
typedef pthread_barrier_t uv_barrier_t; /**< 栅栏：到齐了才一起走 */

int uv_rwlock_init(uv_rwlock_t* rwlock);
void uv_rwlock_destroy(uv_rwlock_t* rwlock);
void uv_rwlock_rdlock(uv_rwlock_t* rwlock);
int uv_rwlock_tryrdlock(uv_rwlock_t* rwlock);
void uv_rwlock_rdunlock(uv_rwlock_t* rwlock);
void uv_rwlock_wrlock(uv_rwlock_t* rwlock);
int uv_rwlock_trywrlock(uv_rwlock_t* rwlock);
void uv_rwlock_wrunlock(uv_rwlock_t* rwlock);

int uv_barrier_init(uv_barrier_t* barrier, unsigned int count);
int uv_barrier_wait(uv_barrier_t* barrier);
void uv_barrier_destroy(uv_barrier_t* barrier);
#endif
