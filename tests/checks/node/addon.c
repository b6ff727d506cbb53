/* 一个最小的 Node-API 插件。载入时提交八个任务，取消最后一个。 */
#include <semaphore.h>
#include <stdio.h>

/* Node-API 的二进制接口是稳定的；自己声明用到的函数，就不需要 Node 的头文件。 */
int napi_create_string_utf8(void* env, const char* text, size_t length,
                            void** result);
int napi_create_async_work(void* env, void* resource, void* name,
                           void (*execute)(void*, void*),
                           void (*complete)(void*, int, void*), void* data,
                           void** work);
int napi_queue_async_work(void* env, void* work);
int napi_cancel_async_work(void* env, void* work);
void* napi_register_module_v1(void* env, void* exports);

static sem_t released;

static void execute(void* env, void* data) {
  (void)env, (void)data;
  sem_wait(&released);
}

static void complete(void* env, int status, void* data) {
  (void)env, (void)data;
  puts(status == 0 ? "done" : "cancelled");
}

void* napi_register_module_v1(void* env, void* exports) {
  void *name, *work;
  sem_init(&released, 0, 0);
  napi_create_string_utf8(env, "job", 3, &name);
  for (int i = 0; i < 8; i++) {
    napi_create_async_work(env, NULL, name, execute, complete, NULL, &work);
    napi_queue_async_work(env, work);
  }
  napi_cancel_async_work(env, work);
  for (int i = 0; i < 8; i++)
    sem_post(&released);
  return exports;
}
