/* 顶替 libuv 的三个函数，再加上 preload/ 里的。其余的符号都藏起来：
 * 本书的 uv_mutex_lock 等和 libuv 的同名。 */
uv_queue_work = plug_queue_work;
uv_cancel = plug_cancel;
uv_library_shutdown = plug_library_shutdown;
VERSION { {
  global: uv_queue_work; uv_cancel; uv_library_shutdown;
    exec*; fexecve; posix_spawn*; system; popen; __asan_default_options;
  local: *;
}; }
