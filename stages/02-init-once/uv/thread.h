/**
 * @file
 * @brief 线程和同步原语：pthread 外面的一层薄包装。
 *
 * 这些函数在任何线程里都可以调用。
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>

typedef pthread_t uv_thread_t;      /**< 线程 */
typedef pthread_once_t uv_once_t;   /**< 记录一件事是否已经做过 */
typedef pthread_mutex_t uv_mutex_t; /**< 互斥锁 */
typedef pthread_cond_t uv_cond_t;   /**< 条件变量 */
typedef sem_t uv_sem_t;             /**< 信号量 */

/** uv_once_t 的初值，表示“还没做过”。 */
#define UV_ONCE_INIT PTHREAD_ONCE_INIT

/** 线程的入口函数。 */
typedef void (*uv_thread_cb)(void* arg);

/** 说明 uv_thread_options_t 里哪些字段有效。 */
typedef enum {
  UV_THREAD_NO_FLAGS = 0,       /**< 全部取默认值 */
  UV_THREAD_HAS_STACK_SIZE = 1, /**< 指定了栈的大小 */
} uv_thread_create_flags;

/** 创建线程时的选项。 */
typedef struct uv_thread_options_s {
  unsigned int flags; /**< 取 uv_thread_create_flags 里的值 */
  size_t stack_size;  /**< 栈的字节数；0 表示取默认值 */
} uv_thread_options_t;

int uv_thread_create(uv_thread_t* tid, uv_thread_cb entry, void* arg);
int uv_thread_create_ex(uv_thread_t* tid, const uv_thread_options_t* options,
                        uv_thread_cb entry, void* arg);
int uv_thread_join(uv_thread_t* tid);
int uv_thread_setname(const char* name);
void uv_sleep(unsigned int msec);

void uv_once(uv_once_t* guard, void (*callback)(void));

int uv_mutex_init(uv_mutex_t* mutex);
void uv_mutex_destroy(uv_mutex_t* mutex);
void uv_mutex_lock(uv_mutex_t* mutex);
void uv_mutex_unlock(uv_mutex_t* mutex);

int uv_cond_init(uv_cond_t* cond);
void uv_cond_destroy(uv_cond_t* cond);
void uv_cond_wait(uv_cond_t* cond, uv_mutex_t* mutex);
void uv_cond_signal(uv_cond_t* cond);
void uv_cond_broadcast(uv_cond_t* cond);

int uv_sem_init(uv_sem_t* sem, unsigned int value);
void uv_sem_destroy(uv_sem_t* sem);
void uv_sem_post(uv_sem_t* sem);
void uv_sem_wait(uv_sem_t* sem);
