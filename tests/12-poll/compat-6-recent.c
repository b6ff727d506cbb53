/* 其余的接口：libuv 1.52 才齐全的那些。 */
#include <sys/statfs.h>

#include <both_ways.h>

static uv_sem_t arrived, gate;

static void introduce_self(void* self) {
  *(uv_thread_t*)self = uv_thread_self();
  assert_ok(uv_thread_setname("guest"));
  uv_sem_post(&arrived);
  uv_sem_wait(&gate);
}

TEST(thread_identity, "能比较线程、取它的名字；分离之后不能再等它") {
  uv_thread_t thread, its_self, own = uv_thread_self();
  char name[16];
  assert_ok(uv_sem_init(&arrived, 0));
  assert_ok(uv_sem_init(&gate, 0));
  assert_ok(uv_thread_create(&thread, introduce_self, &its_self));
  uv_sem_wait(&arrived);

  assert_true(uv_thread_equal(&thread, &its_self));
  assert_false(uv_thread_equal(&thread, &own));
  assert_ok(uv_thread_getname(&thread, name, sizeof(name)));
  assert_string_equal(name, "guest");
  assert_ok(uv_thread_getname(&thread, name, 3));
  assert_string_equal(name, "gu");
  assert_int_equal(uv_thread_getname(&thread, name, 0), UV_EINVAL);

  pthread_attr_t attr;
  int state;
  assert_ok(uv_thread_detach(&thread));
  assert_ok(pthread_getattr_np(thread, &attr));
  assert_ok(pthread_attr_getdetachstate(&attr, &state));
  assert_int_equal(state, PTHREAD_CREATE_DETACHED);
  pthread_attr_destroy(&attr);
}

TEST_BOTH(fs_special_times, "时刻可以改成现在，也可以保持不变") {
  uv_file file = file_with("");
  struct stat status;
  set_up(n);

  assert_ok(FS(futime, file, 100.5, 200));
  assert_ok(FS(futime, file, UV_FS_UTIME_OMIT, UV_FS_UTIME_NOW));
  assert_ok(fstat(file, &status));
  assert_int_equal(status.st_atime, 100);
  assert_int_equal(status.st_mtime, status.st_ctime);
}

TEST_BOTH(fs_fragment_size, "文件系统的属性里有 f_frsize") {
  struct statfs expected;
  set_up(n);
  assert_ok(statfs("/", &expected));
  assert_ok(FS_KEEP(statfs, "/"));
  assert_int_equal(((uv_statfs_t*)fs.ptr)->f_frsize, expected.f_frsize);
  uv_fs_req_cleanup(&fs);
}
