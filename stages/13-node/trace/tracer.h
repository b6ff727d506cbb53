/**
 * @file
 * @brief 跟踪器的各个部分互相调用的函数。这里的 uv.h 是系统里 libuv 的。
 *
 * 跟踪器自己没有锁：共享的状态都在拿着 libuv 的 mutex 时才改，例外都是原子变量。
 */
#pragma once

#include <stdbool.h>

#include <uv.h>

#include <trace/format.h>
#include <trace/queues.h>

/** 每个线程一份的变量。指明这种模型，第一次访问就不会调用 malloc。 */
#define TRACE_PER_THREAD \
  _Thread_local __attribute__((tls_model("initial-exec")))

/** 请求的记录在文件里的位置。libuv 在每个请求里都留着几个自己不用的指针，借一个来放它。 */
#define TRACE_POSITION(req) (*(uintptr_t*)&(req)->reserved[1])

/** 认出来的线程池。 */
struct trace_pool {
  _Atomic(pthread_mutex_t*) mutex; /**< 它的锁；还没认出来时是 NULL */
  struct trace_queues queues;      /**< 它的队列 */
  struct trace_header* file;       /**< 映射到内存里的记录文件 */
  _Atomic unsigned names_used;     /**< 文件头里用掉了几个名字 */
  uint16_t workers_seen;           /**< 已经编了号的工作线程数 */
};

extern struct trace_pool trace_pool;

/* find.c */
void trace_saw_getenv(const char* name);
void trace_saw_mutex_init(pthread_mutex_t* mutex);
void trace_saw_thread_create(void);
void trace_saw_any_lock(const pthread_mutex_t* mutex);
bool trace_is_near_pool(const void* address);

/* events.c */
void trace_before_lock(const pthread_mutex_t* mutex);
void trace_after_lock(pthread_mutex_t* mutex);
uv_work_t* trace_before_unlock(pthread_mutex_t* mutex);

/* request.c */
uv_req_t* trace_identify(struct libuv_node* node);
struct trace_record* trace_record_of(struct libuv_node* node);
void trace_describe(uv_req_t* req);

/* names.c */
void trace_name_work(uv_work_t* req);

/* file.c */
uint64_t trace_now(void);
void trace_leave_note(const char* name);
bool trace_file_open(void);
void trace_file_stop(int error);
uint64_t trace_file_append(const struct trace_record* record, const char* text);
struct trace_record* trace_file_at(uint64_t position);
