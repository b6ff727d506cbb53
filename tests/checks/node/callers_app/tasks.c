/* 一个 Node-API 插件：create() 建立一个任务，submit() 提交最早建立的那个。 */
#include <stddef.h>

typedef void* (*method)(void* env, void* call);
int napi_create_string_utf8(void* env, const char* text, size_t length,
                            void** result);
int napi_create_async_work(void* env, void* resource, void* name,
                           void (*execute)(void*, void*), void* complete,
                           void* data, void** work);
int napi_queue_async_work(void* env, void* work);
int napi_create_function(void* env, const char* name, size_t length,
                         method body, void* data, void** result);
int napi_set_named_property(void* env, void* object, const char* name,
                            void* value);
void* napi_register_module_v1(void* env, void* exports);

static void* tasks[8];
static int created, submitted;

static void execute(void* env, void* data) {
  (void)env, (void)data;
}

static void* create(void* env, void* call) {
  void* name = call;
  napi_create_string_utf8(env, "task", 4, &name);
  napi_create_async_work(env, NULL, name, execute, NULL, NULL,
                         &tasks[created++]);
  return NULL;
}

static void* submit(void* env, void* call) {
  (void)call;
  napi_queue_async_work(env, tasks[submitted++]);
  return NULL;
}

static void add(void* env, void* exports, const char* name, method body) {
  void* function;
  napi_create_function(env, NULL, 0, body, NULL, &function);
  napi_set_named_property(env, exports, name, function);
}

void* napi_register_module_v1(void* env, void* exports) {
  add(env, exports, "create", create);
  add(env, exports, "submit", submit);
  return exports;
}
