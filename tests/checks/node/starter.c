/* 清空环境变量，再用 libc 的每一种办法运行 printenv LD_PRELOAD。 */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATH "/usr/bin/printenv"
#define NAME "printenv"
#define WORDS NAME, "LD_PRELOAD", NULL

#define IN_CHILD(call) \
  if (fork() == 0) \
  _exit(call)

int main(void) {
  char *argv[] = {WORDS}, *envp[] = {NULL};
  clearenv();
  IN_CHILD(execl(PATH, WORDS));
  IN_CHILD(execle(PATH, WORDS, envp));
  IN_CHILD(execlp(NAME, WORDS));
  IN_CHILD(execv(PATH, argv));
  IN_CHILD(execve(PATH, argv, envp));
  IN_CHILD(execvp(NAME, argv));
  IN_CHILD(execvpe(NAME, argv, envp));
  IN_CHILD(fexecve(open(PATH, O_RDONLY), argv, envp));
  posix_spawn(NULL, PATH, NULL, NULL, argv, envp);
  posix_spawnp(NULL, NAME, NULL, NULL, argv, envp);
  IN_CHILD(system("env -i '" PATH "' LD_PRELOAD"));
  IN_CHILD(pclose(popen(PATH " LD_PRELOAD", "w")));
  while (wait(NULL) > 0)
    continue;
  return 0;
}
