/**
 * @file
 * @brief 有的程序不会载入跟踪器。启动它的时候看一眼，把真正的原因记下来。
 *
 * 这时可能刚 vfork 过，所以不分配内存，也不改全局变量。
 */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <trace/tracer.h>

/** 一个程序的开头。 */
union trace_program_start {
  ElfW(Ehdr) elf; /**< 可执行文件 */
  char line[256]; /**< 脚本的第一行 */
};

/** 我们自己的 ELF 文件头，由链接器给出。 */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

/** 程序有没有指定动态链接器。 */
static bool has_interpreter(const char* path, const ElfW(Ehdr) * elf) {
  ElfW(Phdr) segment = {0};
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  for (int i = 0; i < elf->e_phnum && segment.p_type != PT_INTERP; i++) {
    off_t at = (off_t)(elf->e_phoff + i * sizeof(segment));
    if (pread(fd, &segment, sizeof(segment), at) < 0)
      break;
  }
  close(fd);
  return segment.p_type == PT_INTERP;
}

/** 运行它会不会得到更高的权限。那样的话，动态链接器不理会 LD_PRELOAD。 */
static bool is_privileged(const char* path, const struct stat* file) {
  return ((file->st_mode & S_ISUID) && file->st_uid != getuid()) ||
         ((file->st_mode & S_ISGID) && file->st_gid != getgid()) ||
         (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/** 这个程序为什么不会载入我们；会载入就是 NULL。 */
static const char* obstacle(const char* path, const struct stat* file,
                            const ElfW(Ehdr) * elf) {
  if (is_privileged(path, file))
    return "privileged";
  if (!preload_is_readable())
    return "unreadable";
  if (memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0)
    return NULL;
  if (elf->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
      elf->e_machine != __ehdr_start.e_machine)
    return "foreign";
  bool is_linker = strstr(path, "/ld-") != NULL && strstr(path, ".so") != NULL;
  return is_linker || has_interpreter(path, elf) ? NULL : "static";
}

/** 查看 path，是脚本就查看它的解释器。返回 path 是不是一个能运行的文件。 */
static bool inspect(pid_t pid, const char* path) {
  union trace_program_start start = {0};
  char interpreter[sizeof(start.line)];
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || access(path, X_OK))
    return false;

  trace_read(path, start.line, sizeof(start.line));
  if (strncmp(start.line, "#!", 2) == 0) {
    const char* word = start.line + 2 + strspn(start.line + 2, " \t");
    snprintf(interpreter, sizeof(interpreter), "%.*s",
             (int)strcspn(word, " \t\n"), word);
    path = interpreter;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
      return true;
    trace_read(path, start.line, sizeof(start.line));
  }
  const char* reason = obstacle(path, &file, &start.elf);
  if (reason != NULL)
    trace_leave_note(reason, pid, path);
  return true;
}

/** 像 execvp 那样，在 PATH 的各个目录里找 file。 */
static void search(pid_t pid, const char* file) {
  char path[PATH_MAX];
  const char* folders = secure_getenv("PATH");
  if (folders == NULL)
    folders = "/bin:/usr/bin";
  for (;; folders++) {
    int length = (int)strcspn(folders, ":");
    snprintf(path, sizeof(path), "%.*s%s%s", length, folders,
             length == 0 ? "" : "/", file);
    folders += length;
    if (inspect(pid, path) || *folders == '\0')
      return;
  }
}

/** 进程 pid 要运行 file 了。 */
static void on_exec(pid_t pid, const char* file, bool searches) {
  int saved = errno;
  if (searches && strchr(file, '/') == NULL)
    search(pid, file);
  else
    inspect(pid, file);
  errno = saved;
}

/** 请 preload/exec.c 在启动程序时告诉我们。 */
__attribute__((constructor)) static void watch_programs(void) {
  if (trace_is_wanted())
    preload_on_exec = on_exec;
}
