/**
 * @file
 * @brief 程序监视着的目录里可能就有我们的记录。让它看不到那里的动静。
 *
 * inotify 不会递归，每一层目录都要单独登记，所以只须照看 uvpool-raw 和它里面的那些登记。
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>

#include <trace/tracer.h>

/** path 是不是 folder，或者在它里面。 */
static bool is_within(const char* path, const char* folder) {
  size_t length = strlen(folder);
  return strncmp(path, folder, length) == 0 &&
         (path[length] == '/' || path[length] == '\0');
}

/** path 是不是记录，或者存放记录的目录。那个目录将来要建在 path 里的话，就趁现在先建好。 */
static bool is_ours(const char* path) {
  char watched[PATH_MAX], records[PATH_MAX];
  if (!trace_is_wanted() || realpath(path, watched) == NULL)
    return false;
  if (is_within(trace_folder(), watched))
    trace_make_folder();
  return realpath(trace_folder(), records) && is_within(watched, records);
}

/**
 * 顶替 inotify_add_watch。登记照样成功，只是要等的事不会发生。
 * @context 任何线程，不持锁。
 */
int inotify_add_watch(int fd, const char* name, uint32_t mask) {
  int saved = errno;
  if (is_ours(name))
    mask = (mask & ~IN_ALL_EVENTS) | IN_DELETE_SELF;
  errno = saved;
  return IN_LIBC(inotify_add_watch)(fd, name, mask);
}
