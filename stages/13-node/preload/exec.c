/**
 * @file
 * @brief 顶替启动别的程序的几个函数，好跟进子进程里去。
 */
#include <spawn.h>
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

/** 先查好：fork 之后再查，动态链接器的锁可能在一个已经不存在的线程手里。 */
__attribute__((constructor)) static void look_up_early(void) {
  real_exec(true);
  real_exec(false);
}

/** 让本进程改去运行 file。 */
static int exec(const char* file, char* const argv[], char* const envp[],
                bool searches) {
  char* room[preload_room_for(envp)];
  if (preload_on_exec != NULL)
    preload_on_exec(getpid(), file, searches);
  return real_exec(searches)(file, argv, preload_environment(envp, room));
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
