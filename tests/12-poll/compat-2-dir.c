/* 其余的接口：读目录。 */
#include <both_ways.h>

/* 目录里有 B、a、c、中，各是一种类型。 */
static void set_up_directory(bool is_async) {
  set_up(is_async);
  enter_new_directory();
  assert_ok(mkdir("中", 0700));
  assert_ok(close(create("a", "")));
  assert_ok(mkfifo("c", 0600));
  assert_ok(symlink("a", "B"));
}

static void assert_next(const char* name, uv_dirent_type_t type) {
  uv_dirent_t entry;
  assert_ok(uv_fs_scandir_next(&fs, &entry));
  assert_string_equal(entry.name, name);
  assert_true(entry.type == type || entry.type == UV_DIRENT_UNKNOWN);
}

TEST_BOTH(fs_scandir,
          "scandir 按字节的顺序列出目录，可以取到底，也可以半路清理") {
  uv_dirent_t entry;
  set_up_directory(n);

  assert_int_equal(FS_KEEP(scandir, ".", 0), 4);
  assert_next("B", UV_DIRENT_LINK);
  assert_next("a", UV_DIRENT_FILE);
  assert_next("c", UV_DIRENT_FIFO);
  assert_next("中", UV_DIRENT_DIR);
  assert_int_equal(uv_fs_scandir_next(&fs, &entry), UV_EOF);
  assert_int_equal(uv_fs_scandir_next(&fs, &entry), UV_EOF);
  uv_fs_req_cleanup(&fs);

  assert_int_equal(FS_KEEP(scandir, ".", 0), 4);
  assert_next("B", UV_DIRENT_LINK);
  uv_fs_req_cleanup(&fs);
  assert_int_equal(FS(scandir, "中", 0), 0);
  assert_int_equal(uv_fs_scandir_next(&fs, &entry), UV_EOF);
  assert_int_equal(FS(scandir, "a", 0), UV_ENOTDIR);
  assert_int_equal(uv_fs_scandir_next(&fs, &entry), UV_ENOTDIR);
}

TEST_BOTH(fs_readdir,
          "readdir 一次读一批，每一项恰好一次；关闭之后不留下描述符") {
  uv_dirent_t entries[3];
  char seen[16] = "";
  set_up_directory(n);
  int before = count_descriptors();

  assert_ok(FS_KEEP(opendir, "."));
  uv_dir_t* dir = fs.ptr;
  uv_fs_req_cleanup(&fs);
  dir->dirents = entries;
  dir->nentries = COUNT(entries);
  for (int expected = 3; expected > 0; expected -= 2) {
    assert_int_equal(FS_KEEP(readdir, dir), expected);
    for (int i = 0; i < expected; i++)
      strncat(seen, entries[i].name, 3);
    uv_fs_req_cleanup(&fs);
    assert_null(entries[0].name);
  }
  assert_int_equal(FS(readdir, dir), 0);
  assert_int_equal(strlen(seen), strlen("Bac中"));
  assert_int_equal(strspn("Bac中", seen), strlen("Bac中"));

  assert_ok(FS(closedir, dir));
  assert_int_equal(FS(opendir, "a"), UV_ENOTDIR);
  assert_int_equal(count_descriptors(), before);
}
