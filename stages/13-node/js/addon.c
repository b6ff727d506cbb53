/**
 * @file
 * @brief 一个 Node-API 插件，只导出一个函数：让 preload.cjs 调用得到跟踪器。
 *
 * 它不能并进跟踪器：那里导出的符号，会顶替别的插件里同名的入口。
 */
#include <stddef.h>

#include <trace/caller.h>

/* Node-API 的二进制接口是稳定的；自己声明用到的函数，就不需要 Node 的头文件。 */
/** @cond */
int napi_get_cb_info(void* env, void* call, size_t* argc, void** argv,
                     void** self, void** data);
int napi_get_value_string_utf8(void* env, void* value, char* text, size_t size,
                               size_t* length);
int napi_get_boolean(void* env, bool value, void** result);
int napi_create_function(void* env, const char* name, size_t length,
                         void* (*body)(void*, void*), void* data,
                         void** result);
void* napi_register_module_v1(void* env, void* exports);
/** @endcond */

/**
 * JavaScript 里的 announce(text)。
 * @context 运行 JavaScript 的线程，不持锁。
 */
static void* announce(void* env, void* call) {
  char caller[TRACE_MAX_CALLER + 1] = "";
  size_t argc = 1;
  void *text = NULL, *result = NULL;
  napi_get_cb_info(env, call, &argc, &text, NULL, NULL);
  napi_get_value_string_utf8(env, text, caller, sizeof(caller), NULL);
  napi_get_boolean(env, uvpool_announce_caller(caller), &result);
  return result;
}

/** 插件的入口。 */
void* napi_register_module_v1(void* env, void* exports) {
  napi_create_function(env, NULL, 0, announce, NULL, &exports);
  return exports;
}
