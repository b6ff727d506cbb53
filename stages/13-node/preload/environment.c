/**
 * @file
 * @brief 程序给子进程另配了一套环境变量，就把载入我们所需的那几个补回去。
 *
 * 这时可能刚 vfork 过，所以不分配内存，也不改全局变量。
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <preload/preload.h>

/** 最多带着这么多个我们自己的变量。 */
#define MAX_SETTINGS 8

/** 我们这个库的完整路径。 */
static char library[PATH_MAX];

/** 它所在的目录。LD_PRELOAD 里不能有空格，路径里有空格时，就得靠 LD_LIBRARY_PATH 去找。 */
static char folder[PATH_MAX];

/** 载入时以 UVPOOL_TRACE_ 开头的变量。要抄下来：Node 改进程名时会盖掉原来的。 */
static char settings[MAX_SETTINGS][PATH_MAX + 64];

/** settings 用了几项。 */
static int nsettings;

/** 记下自己是怎么被载入的。在 settings.c 把目录改成绝对路径之后。 */
__attribute__((constructor)) static void remember(void) {
  Dl_info self;
  if (!dladdr(library, &self) || realpath(self.dli_fname, library) == NULL)
    library[0] = '\0';
  if (strchr(library, ' ') != NULL)
    memcpy(folder, library, (size_t)(strrchr(library, '/') - library));

  for (char** entry = environ; entry != NULL && *entry != NULL; entry++) {
    bool is_ours = strncmp(*entry, "UVPOOL_TRACE_", 13) == 0 ||
                   strncmp(*entry, "UVPOOL_PLUG_", 12) == 0;
    if (is_ours && nsettings < MAX_SETTINGS)
      snprintf(settings[nsettings++], sizeof(settings[0]), "%s", *entry);
  }
}

/** 换了用户或者根目录之后，子进程可能就读不到我们了。 */
bool preload_is_readable(void) {
  return access(library, R_OK) == 0;
}

/** 和 like 同名的变量在 envp 里的位置；没有，就是末尾的那个 NULL 的位置。 */
static char** find(char** envp, const char* like) {
  size_t length = strcspn(like, "=") + 1;
  while (*envp != NULL && strncmp(*envp, like, length) != 0)
    envp++;
  return envp;
}

/** 让冒号分隔的列表 name 里有 item。新的文字写在 text，返回它的末尾。 */
static char* include(char** envp, const char* name, const char* item,
                     char* text) {
  char** entry = find(envp, name);
  const char* list = *entry == NULL ? name : *entry;
  if (strstr(list, item) != NULL)
    return text;
  const char* separator = strcmp(list, name) == 0 ? "" : ":";
  *entry = text;
  return stpcpy(stpcpy(stpcpy(text, list), separator), item) + 1;
}

/** envp 里有几个变量。 */
static size_t count(char* const envp[]) {
  size_t n = 0;
  while (envp != NULL && envp[n] != NULL)
    n++;
  return n;
}

/** 补全之后最多有几项：原来的，我们的，两个列表，和末尾的 NULL。 */
static size_t max_entries(char* const envp[]) {
  return count(envp) + MAX_SETTINGS + 3;
}

/** preload_environment 需要多大的地方，按指针的个数算。 */
size_t preload_room_for(char* const envp[]) {
  size_t text = 2 * (strlen(library) + sizeof("LD_LIBRARY_PATH=:"));
  for (size_t i = 0, n = count(envp); i < n; i++)
    if (strncmp(envp[i], "LD_", 3) == 0)
      text += strlen(envp[i]);
  return max_entries(envp) + text / sizeof(char*) + 1;
}

/** 在 room 里写出补全了的 envp。 */
char** preload_environment(char* const envp[], char** room) {
  size_t n = count(envp), entries = max_entries(envp);
  for (size_t i = 0; i < entries; i++)
    room[i] = i < n ? envp[i] : NULL;
  if (!preload_is_readable())
    return room;

  for (int i = 0; i < nsettings; i++) {
    char** entry = find(room, settings[i]);
    if (*entry == NULL)
      *entry = settings[i];
  }
  char* text = (char*)(room + entries);
  const char* name = library;
  if (folder[0] != '\0') {
    text = include(room, "LD_LIBRARY_PATH=", folder, text);
    name += strlen(folder) + 1;
  }
  include(room, "LD_PRELOAD=", name, text);
  return room;
}
