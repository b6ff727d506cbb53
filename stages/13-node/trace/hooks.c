/**
 * @file
 * @brief 顶替 libc 的五个函数：看一眼，再原样转交。谁顶替谁，写在 exports.ld 里。
 *
 * 进程里的任何线程都会经过这里，而且可能早于我们的构造函数。
 */
#include <stdlib.h>

#include <trace/tracer.h>

char* trace_getenv(const char* name);
int trace_thread_create(pthread_t* thread, const pthread_attr_t* attr,
                        void* (*entry)(void*), void* arg);
int trace_mutex_init(pthread_mutex_t* mutex, const pthread_mutexattr_t* attr);
int trace_mutex_lock(pthread_mutex_t* mutex);
int trace_mutex_unlock(pthread_mutex_t* mutex);

/** 顶替 getenv。两者只在 setuid 的程序里有区别，而那样的程序不会载入我们。 */
char* trace_getenv(const char* name) {
  trace_saw_getenv(name);
  return secure_getenv(name);
}

/** 顶替 pthread_mutex_init。 */
int trace_mutex_init(pthread_mutex_t* mutex, const pthread_mutexattr_t* attr) {
  trace_saw_mutex_init(mutex);
  return IN_LIBC(pthread_mutex_init)(mutex, attr);
}

/** 顶替 pthread_create。 */
int trace_thread_create(pthread_t* thread, const pthread_attr_t* attr,
                        void* (*entry)(void*), void* arg) {
  trace_saw_thread_create();
  return IN_LIBC(pthread_create)(thread, attr, entry, arg);
}

/** 顶替 pthread_mutex_lock。 */
int trace_mutex_lock(pthread_mutex_t* mutex) {
  trace_saw_any_lock(mutex);
  trace_before_lock(mutex);
  int err = IN_LIBC(pthread_mutex_lock)(mutex);
  trace_after_lock(mutex);
  return err;
}

/** 顶替 pthread_mutex_unlock。查名字要拿动态链接器的锁，所以放到 mutex 外面。 */
int trace_mutex_unlock(pthread_mutex_t* mutex) {
  uv_work_t* submitted = trace_before_unlock(mutex);
  int err = IN_LIBC(pthread_mutex_unlock)(mutex);
  trace_after_unlock();
  if (submitted != NULL)
    trace_name_work(submitted, TRACE_SLIP(submitted)->kind);
  return err;
}
