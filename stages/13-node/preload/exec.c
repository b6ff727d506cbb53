/**
 * @file
 * @brief 顶替启动别的程序的几个函数，好跟进子进程里去。
 */
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include <preload/preload.h>

/** 见 preload.h。 */
void (*preload_on_exec)(pid_t pid, const char* file, bool searches);

/** libc 的 execvpe 或者 execve。 */
static __typeof__(&execve) real_exec(bool searches) {
  return searches ? IN_LIBC(execvpe) : IN_LIBC(execve);
}

/** libc 的 posix_spawnp 或者 posix_spawn。 */
static __typeof__(&posix_spawn) real_spawn(bool searches) {
  return searches ? IN_LIBC(posix_spawnp) : IN_LIBC(posix_spawn);
}

/** libc 的 fexecve。 */
static __typeof__(&fexecve) real_fexecve(void) {
  return IN_LIBC(fexecve);
}

/** 先查好：fork 之后再查，动态链接器的锁可能在一个已经不存在的线程手里。 */
__attribute__((constructor)) static void look_up_early(void) {
  real_exec(true);
  real_exec(false);
  real_fexecve();
}

/** 让本进程改去运行 file。 */
static int exec(const char* file, char* const argv[], char* const envp[],
                bool searches) {
  char* room[preload_room_for(envp)];
  if (preload_on_exec != NULL)
    preload_on_exec(getpid(), file, searches);
  return real_exec(searches)(file, argv, preload_environment(envp, room));
}

/** 同上，但参数是一个一个列出来的，以 NULL 结尾。has_envp 是后面还有没有环境变量。 */
static int exec_listed(const char* file, const char* first, va_list rest,
                       bool searches, bool has_envp) {
  size_t count = 0;
  va_list again;
  va_copy(again, rest);
  for (const char* word = first; word != NULL; word = va_arg(again, char*))
    count++;
  va_end(again);

  char* argv[count + 1];
  argv[0] = (char*)first;
  for (size_t i = 1; i <= count; i++)
    argv[i] = va_arg(rest, char*);
  return exec(file, argv, has_envp ? va_arg(rest, char**) : environ, searches);
}

/** 让一个新的进程运行 file。 */
static int spawn(pid_t* pid, const char* file,
                 const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attr, char* const argv[],
                 char* const envp[], bool searches) {
  char* room[preload_room_for(envp)];
  pid_t child;
  int err = real_spawn(searches)(&child, file, actions, attr, argv,
                                 preload_environment(envp, room));
  if (err != 0)
    return err;
  if (pid != NULL)
    *pid = child;
  if (preload_on_exec != NULL)
    preload_on_exec(child, file, searches);
  return 0;
}

/** 顶替 execve。 */
int execve(const char* path, char* const argv[], char* const envp[]) {
  return exec(path, argv, envp, false);
}

/** 顶替 execv。 */
int execv(const char* path, char* const argv[]) {
  return exec(path, argv, environ, false);
}

/** 顶替 execvpe。 */
int execvpe(const char* file, char* const argv[], char* const envp[]) {
  return exec(file, argv, envp, true);
}

/** 顶替 execvp。libuv 用的是它。 */
int execvp(const char* file, char* const argv[]) {
  return exec(file, argv, environ, true);
}

/** 顶替 fexecve。 */
int fexecve(int fd, char* const argv[], char* const envp[]) {
  char* room[preload_room_for(envp)];
  char path[32];
  snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
  if (preload_on_exec != NULL)
    preload_on_exec(getpid(), path, false);
  return real_fexecve()(fd, argv, preload_environment(envp, room));
}

/** 顶替 execl。 */
int execl(const char* path, const char* arg, ...) {
  va_list rest;
  va_start(rest, arg);
  int result = exec_listed(path, arg, rest, false, false);
  va_end(rest);
  return result;
}

/** 顶替 execle。 */
int execle(const char* path, const char* arg, ...) {
  va_list rest;
  va_start(rest, arg);
  int result = exec_listed(path, arg, rest, false, true);
  va_end(rest);
  return result;
}

/** 顶替 execlp。 */
int execlp(const char* file, const char* arg, ...) {
  va_list rest;
  va_start(rest, arg);
  int result = exec_listed(file, arg, rest, true, false);
  va_end(rest);
  return result;
}

/** 顶替 posix_spawn。 */
int posix_spawn(pid_t* pid, const char* path,
                const posix_spawn_file_actions_t* file_actions,
                const posix_spawnattr_t* attrp, char* const argv[],
                char* const envp[]) {
  return spawn(pid, path, file_actions, attrp, argv, envp, false);
}

/** 顶替 posix_spawnp。 */
int posix_spawnp(pid_t* pid, const char* file,
                 const posix_spawn_file_actions_t* file_actions,
                 const posix_spawnattr_t* attrp, char* const argv[],
                 char* const envp[]) {
  return spawn(pid, file, file_actions, attrp, argv, envp, true);
}
