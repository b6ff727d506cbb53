/**
 * @file
 * @brief 记在哪里，最多记多少。设置在载入时就抄下来，此后只读，所以任何线程都可以调用。
 *
 * 记录放在 UVPOOL_TRACE_FOLDER 的 uvpool-raw 里。uvpool 命令还会给出一个临时的目录
 * UVPOOL_TRACE_SPOOL，只要它还在，就先用它。
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <trace/tracer.h>

/** 不设置 UVPOOL_TRACE_LIMIT 时的上限，单位是 MiB。 */
#define DEFAULT_LIMIT 32

/** 格子的编号只有 32 位，上限再大也只用得了这么多 MiB。 */
#define MAX_LIMIT 262144

/** 目录名最长多少，要给文件名留出地方。 */
#define MAX_FOLDER (PATH_MAX - NAME_MAX - 2)

/** 临时的目录，或者空串。 */
static char spool[MAX_FOLDER];

/** 记录最终所在的目录；空串表示不跟踪。 */
static char raw[MAX_FOLDER];

/** 上限，单位是 MiB；0 表示设置写错了。 */
static uint64_t limit = DEFAULT_LIMIT;

/** 相对路径按最先载入我们的那个进程来算，此后谁换了工作目录都不受影响。 */
static void settle_folder(const char* folder) {
  char base[PATH_MAX] = "", absolute[2 * PATH_MAX];
  const char* home = secure_getenv("HOME");
  if (strncmp(folder, "~/", 2) == 0 && home != NULL) {
    snprintf(base, sizeof(base), "%s", home);
    folder += 2;
  } else if (folder[0] != '/' && getcwd(base, sizeof(base)) == NULL) {
    return;
  }
  if (base[0] != '\0') {
    snprintf(absolute, sizeof(absolute), "%s/%s", base, folder);
    IN_LIBC(setenv)("UVPOOL_TRACE_FOLDER", absolute, 1); /* bash 另有一个。 */
    folder = absolute;
  }
  if (strlen(folder) + sizeof("/uvpool-raw") <= sizeof(raw))
    stpcpy(stpcpy(raw, folder), "/uvpool-raw");
}

/** 读入设置。要赶在别的构造函数前面。 */
__attribute__((constructor(101))) static void read_settings(void) {
  const char* text = secure_getenv("UVPOOL_TRACE_FOLDER");
  if (text != NULL && text[0] != '\0')
    settle_folder(text);
  text = secure_getenv("UVPOOL_TRACE_SPOOL");
  if (text != NULL)
    snprintf(spool, sizeof(spool), "%s", text);
  text = secure_getenv("UVPOOL_TRACE_LIMIT");
  if (text != NULL && text[0] != '\0') {
    limit = trace_number(&text);
    if (text[strspn(text, " \t\r\n")] != '\0')
      limit = 0;
  }
}

/** 有没有人要我们记录。 */
bool trace_is_wanted(void) {
  return raw[0] != '\0';
}

/** 记录文件最多多少字节；设置写错了就是 0。 */
uint64_t trace_limit(void) {
  return (limit < MAX_LIMIT ? limit : MAX_LIMIT) << 20;
}

/** 记录最终所在的目录。 */
const char* trace_folder(void) {
  return raw;
}

/** 建立这个目录，连同上面的各级。 */
void trace_make_folder(void) {
  char path[PATH_MAX];
  stpcpy(stpcpy(path, raw), "/");
  for (char* slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
}

/** 先在临时的目录里打开 name，那里没有，再去最终的目录。 */
static int open_record(const char* name, int flags) {
  char path[PATH_MAX];
  flags |= O_RDWR | O_CLOEXEC;
  if (spool[0] != '\0') {
    stpcpy(stpcpy(stpcpy(path, spool), "/"), name);
    int fd = open(path, flags, 0600);
    if (fd >= 0 || errno != ENOENT)
      return fd;
  }
  stpcpy(stpcpy(stpcpy(path, raw), "/"), name);
  if (flags & O_CREAT)
    trace_make_folder();
  return open(path, flags, 0600);
}

/** 新建一个别人不能读的文件，返回描述符或者 -1。 */
int trace_create(const char* name) {
  return open_record(name, O_CREAT | O_EXCL);
}

/** 再次打开它，哪怕它已经从临时的目录搬走了。 */
int trace_reopen(const char* name) {
  return open_record(name, 0);
}

/**
 * 记下进程 pid 没能跟踪，返回有没有记下。内容是一行“原因 进程号 程序”。
 * 同名的程序、同样的原因只记第一次，所以反复启动它，记录也不会变大。
 */
bool trace_leave_note(const char* reason, pid_t pid, const char* program) {
  char name[NAME_MAX];
  const char* slash = strrchr(program, '/');
  snprintf(name, sizeof(name), "%s-%.128s.note", reason,
           slash == NULL ? program : slash + 1);

  struct rlimit size;
  getrlimit(RLIMIT_FSIZE, &size); /* 超过它，得到的是 SIGXFSZ。 */
  if (size.rlim_cur < strlen(program) + 64)
    return false;
  int fd = trace_create(name);
  if (fd < 0)
    return errno == EEXIST;
  char start[64];
  int length = snprintf(start, sizeof(start), "%s %d ", reason, pid);
  struct iovec line[] = {{start, length}, {(char*)program, strlen(program)}};
  bool is_written = writev(fd, line, 2) > 0;
  close(fd);
  return is_written;
}

/** 本进程不跟踪了。连记号也留不下，就只好直接说出来。 */
void trace_give_up(const char* reason) {
  char program[PATH_MAX] = "";
  if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
    program[0] = '\0';
  if (!trace_leave_note(reason, getpid(), program))
    dprintf(
        STDERR_FILENO,
        "uvpool：没有跟踪进程 %d：它写不了记录（%s）。请换一个它能写的目录。\n",
        getpid(), strerror(errno));
}
