/**
 * @file
 * @brief 读目录的两种办法：scandir 一次读完，readdir 一次读一批。两者都略去 . 和 ..。
 */
#include <stdlib.h>
#include <string.h>

#include <fs_perform.h>

/** 这一项是不是该交给使用者。 */
static int is_listed(const struct dirent* entry) {
  return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/** 按字节排序，不随语言设置变化。 */
static int by_name(const struct dirent** a, const struct dirent** b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

/** 换成公开的类型。 */
static uv_dirent_type_t type_of(const struct dirent* entry) {
  static const unsigned char types[256] = {
      [DT_REG] = UV_DIRENT_FILE,    [DT_DIR] = UV_DIRENT_DIR,
      [DT_LNK] = UV_DIRENT_LINK,    [DT_FIFO] = UV_DIRENT_FIFO,
      [DT_SOCK] = UV_DIRENT_SOCKET, [DT_CHR] = UV_DIRENT_CHAR,
      [DT_BLK] = UV_DIRENT_BLOCK};
  return types[entry->d_type];
}

/** 列出整个目录，放进 ptr。 */
ssize_t uv__fs_scandir(uv_fs_t* req) {
  struct dirent** entries;
  int count = scandir(req->path, &entries, is_listed, by_name);
  if (count > 0)
    req->ptr = entries;
  else if (count == 0)
    free(entries);
  return uv__checked(count);
}

/** 释放 uv__fs_scandir 列出的内容。 */
void uv__fs_free_listing(uv_fs_t* req) {
  struct dirent** entries = req->ptr;

  for (ssize_t i = 0; i < req->result; i++)
    free(entries[i]);
  free(entries);
  req->ptr = NULL;
}

/** 取出下一项，名字在下一次调用之前有效。返回 0、UV_EOF，或者请求的错误码。 */
int uv_fs_scandir_next(uv_fs_t* req, uv_dirent_t* entry) {
  if (req->result < 0)
    return (int)req->result;
  if (req->ptr != NULL && req->args.offset == req->result)
    uv__fs_free_listing(req);
  if (req->ptr == NULL)
    return UV_EOF;

  const struct dirent* next = ((struct dirent**)req->ptr)[req->args.offset++];
  *entry = (uv_dirent_t){next->d_name, type_of(next)};
  return 0;
}

/** 打开目录，放进 ptr。 */
ssize_t uv__fs_opendir(uv_fs_t* req) {
  DIR* stream = opendir(req->path);
  if (stream == NULL)
    return -errno;

  uv_dir_t* dir = req->ptr = malloc(sizeof(*dir));
  if (dir == NULL) {
    closedir(stream);
    return UV_ENOMEM;
  }
  *dir = (uv_dir_t){.dir = stream};
  return 0;
}

/** 读一项，复制它的名字。返回 0、UV_EOF 或错误码。 */
static int read_entry(DIR* stream, uv_dirent_t* entry) {
  const struct dirent* next;

  do {
    errno = 0; /* 读完和出错都返回 NULL，只能靠它分辨。 */
    next = readdir(stream);
  } while (next != NULL && !is_listed(next));
  if (next == NULL)
    return errno != 0 ? -errno : UV_EOF;

  *entry = (uv_dirent_t){strdup(next->d_name), type_of(next)};
  return entry->name != NULL ? 0 : UV_ENOMEM;
}

/** 读一批。失败时不留下任何要释放的名字。 */
ssize_t uv__fs_readdir(uv_dir_t* dir) {
  ssize_t count = 0;

  for (; (size_t)count < dir->nentries; count++) {
    int err = read_entry(dir->dir, &dir->dirents[count]);
    if (err == UV_EOF)
      break;
    if (err != 0) {
      uv__fs_free_names(dir, count);
      return err;
    }
  }
  return count;
}

/** 释放前 count 项的名字。 */
void uv__fs_free_names(uv_dir_t* dir, ssize_t count) {
  for (ssize_t i = 0; i < count && dir->dirents != NULL; i++) {
    free((char*)dir->dirents[i].name);
    dir->dirents[i].name = NULL;
  }
}

/** 关闭并释放目录。 */
ssize_t uv__fs_closedir(uv_fs_t* req) {
  closedir(req->args.dir->dir);
  free(req->args.dir);
  req->ptr = NULL;
  return 0;
}
