/* 另一个线程发送两次；循环线程在第一次回调里就关闭句柄，随后释放它。 */

#include <stdlib.h>

#include <uv.h>

static uv_thread_t thread;

static void sender(void* handle) {
  uv_async_send(handle);
  uv_async_send(handle);
}

static void on_closed(uv_handle_t* handle) {
  free(handle);
}

static void on_wake(uv_async_t* handle) {
  uv_close((uv_handle_t*)handle, on_closed);
}

int main(void) {
  uv_async_t* handle = malloc(sizeof(*handle));

  uv_async_init(uv_default_loop(), handle, on_wake);
  uv_thread_create(&thread, sender, handle);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  uv_thread_join(&thread);
  return uv_loop_close(uv_default_loop());
}
