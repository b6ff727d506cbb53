/* 顶替 libc 的五个函数，再加上 watches.c 和 preload/ 里的。其余的符号都藏起来。 */
getenv = trace_getenv;
pthread_create = trace_thread_create;
pthread_mutex_init = trace_mutex_init;
pthread_mutex_lock = trace_mutex_lock;
pthread_mutex_unlock = trace_mutex_unlock;
VERSION { {
  global: getenv; pthread_create; pthread_mutex_init; pthread_mutex_lock; pthread_mutex_unlock;
    inotify_add_watch; uvpool_announce_caller;
    exec*; fexecve; posix_spawn*; system; popen; __asan_default_options;
  local: *;
}; }
