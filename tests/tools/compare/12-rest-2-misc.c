#include <sched.h>

#include <kit.h>

/* 本库不定义 UV_VERSION_HEX，什么函数都有。 */
#ifndef UV_VERSION_HEX
#define UV_VERSION_HEX 0xffffff
#endif

static const char topic[] = "其余的线程函数和杂项";

static uv_key_t key;
static uv_mutex_t mutex;
static uv_rwlock_t rwlock;

static void elsewhere(uv_thread_cb entry, void* arg) {
  uv_thread_t thread;
  must(uv_thread_create(&thread, entry, arg));
  must(uv_thread_join(&thread));
}

static void introduce_self(void* main_thread) {
  uv_thread_t self = uv_thread_self();
  say("%s，%s", uv_thread_equal(&self, main_thread) ? "主线程" : "别的线程",
      uv_key_get(&key) ? "有值" : "没有值");
}

SAME(thread_keys, "比较线程；只在主线程里设置键",
     "主线程，有值，别的线程，没有值") {
  uv_thread_t self = uv_thread_self();
  must(uv_key_create(&key));
  uv_key_set(&key, &self);
  introduce_self(&self);
  elsewhere(introduce_self, &self);
  uv_key_delete(&key);
}

DIFFERENT_BEFORE("1.50", thread_detach, "取线程的名字；分离两次",
                 "gue，0，EINVAL", "没有这些函数") {
#if UV_VERSION_HEX >= 0x013200
  uv_thread_t self = uv_thread_self();
  char name[4];
  must(uv_thread_setname("guest"));
  must(uv_thread_getname(&self, name, sizeof(name)));
  say("%s，%s", name, code(uv_thread_detach(&self)));
  say("%s", code(uv_thread_detach(&self)));
#else
  say("没有这些函数");
#endif
}

static void try_mutex(void* unused) {
  (void)unused;
  say("%s", code(uv_mutex_trylock(&mutex)));
}

SAME(mutex_recursive, "自己和别人再加一把可重入的锁", "0，EBUSY") {
  must(uv_mutex_init_recursive(&mutex));
  uv_mutex_lock(&mutex);
  try_mutex(NULL);
  elsewhere(try_mutex, NULL);
}

SAME(timed_forms, "试着减信号量；限时等待", "EAGAIN，ETIMEDOUT") {
  uv_sem_t sem;
  uv_cond_t cond;
  must(uv_sem_init(&sem, 0));
  say("%s", code(uv_sem_trywait(&sem)));
  must(uv_mutex_init(&mutex));
  must(uv_cond_init(&cond));
  uv_mutex_lock(&mutex);
  say("%s", code(uv_cond_timedwait(&cond, &mutex, 1000)));
}

static void try_rwlock(void* unused) {
  (void)unused;
  int err = uv_rwlock_tryrdlock(&rwlock);
  if (err == 0)
    uv_rwlock_rdunlock(&rwlock);
  say("读 %s 写 %s", code(err), code(uv_rwlock_trywrlock(&rwlock)));
}

SAME(rwlock, "有读者、有写者时试着加锁", "读 0 写 EBUSY，读 EBUSY 写 EBUSY") {
  must(uv_rwlock_init(&rwlock));
  uv_rwlock_rdlock(&rwlock);
  elsewhere(try_rwlock, NULL);
  uv_rwlock_rdunlock(&rwlock);
  uv_rwlock_wrlock(&rwlock);
  elsewhere(try_rwlock, NULL);
  uv_rwlock_wrunlock(&rwlock);
  uv_rwlock_destroy(&rwlock);
}

SAME(barrier, "等 0 个、1 个线程的栅栏", "EINVAL，1") {
  uv_barrier_t barrier;
  say("%s", code(uv_barrier_init(&barrier, 0)));
  must(uv_barrier_init(&barrier, 1));
  say("%d", uv_barrier_wait(&barrier));
  uv_barrier_destroy(&barrier);
}

DIFFERENT_BEFORE("1.44", parallelism, "只许用一个核时的并行度", "1",
                 "没有这个函数") {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  must(sched_setaffinity(0, sizeof(one), &one));
#if UV_VERSION_HEX >= 0x012c00
  say("%u", uv_available_parallelism());
#else
  say("没有这个函数");
#endif
}

SAME(accessors, "通过函数读写字段", "idle，work，abc，引用 1，大小相符") {
  uv_idle_t idle;
  uv_work_t work;
  uv_handle_t* handle = (uv_handle_t*)&idle;
  uv_req_t* req = (uv_req_t*)&work;
  must(uv_idle_init(LOOP, &idle));
  must(uv_queue_work(LOOP, &work, do_nothing, NULL));
  run_loop();

  uv_loop_set_data(LOOP, "a");
  uv_handle_set_data(handle, "b");
  uv_req_set_data(req, "c");
  say("%s，%s", uv_handle_type_name(uv_handle_get_type(handle)),
      uv_req_type_name(uv_req_get_type(req)));
  say("%s%s%s", (char*)uv_loop_get_data(uv_handle_get_loop(handle)),
      (char*)uv_handle_get_data(handle), (char*)uv_req_get_data(req));
  say("引用 %d", uv_has_ref(handle));
  if (uv_handle_size(UV_IDLE) == sizeof(idle) &&
      uv_req_size(UV_WORK) == sizeof(work) &&
      uv_loop_size() == sizeof(uv_loop_t))
    say("大小相符");
}

SAME(loop_configure, "屏蔽 SIGPROF、SIGINT；未知的选项", "0，EINVAL，ENOSYS") {
  say("%s", code(uv_loop_configure(LOOP, UV_LOOP_BLOCK_SIGNAL, SIGPROF)));
  say("%s", code(uv_loop_configure(LOOP, UV_LOOP_BLOCK_SIGNAL, SIGINT)));
  say("%s", code(uv_loop_configure(LOOP, (uv_loop_option)99)));
}

DIFFERENT(loop_metrics, "要求统计空闲的时间", "ENOSYS", "0") {
  say("%s", code(uv_loop_configure(LOOP, UV_METRICS_IDLE_TIME)));
}

SAME(ip6_addr, "IPv6 地址：带网卡的、写错的", "fe，端口 80，网卡 1，EINVAL") {
  struct sockaddr_in6 address;
  must(uv_ip6_addr("fe80::1%lo", 80, &address));
  say("%x，端口 %d，网卡 %u", address.sin6_addr.s6_addr[0],
      ntohs(address.sin6_port), address.sin6_scope_id);
  say("%s", code(uv_ip6_addr(":::", 80, &address)));
}

SAME(error_texts_r, "把错误码的文字写进小缓冲区", "EBU，Unk") {
  char text[4];
  say("%s", uv_err_name_r(uv_translate_sys_error(EBUSY), text, sizeof(text)));
  say("%s", uv_strerror_r(-9999, text, sizeof(text)));
}

SAME(environment, "读环境变量：放不下、放得下、已删除",
     "ENOBUFS 4，0 3，ENOENT 3") {
  char value[4];
  size_t size = 3;
  must(uv_os_setenv("UVPOOL_TEST", "abc"));
  for (int i = 0; i < 3; i++) {
    if (i == 2)
      must(uv_os_unsetenv("UVPOOL_TEST"));
    int err = uv_os_getenv("UVPOOL_TEST", value, &size);
    say("%s %zu", code(err), size);
  }
}
