/**
 * @file
 * @brief --js：趁 Node 还没读 NODE_OPTIONS，请它先载入 js/preload.cjs。
 *
 * 每个 Node 进程自己添上这个选项，脚本载入之后再把它去掉。这样，命令另设了 NODE_OPTIONS
 * 也不妨碍我们；没有被跟踪的子进程，也不会因为读不到脚本而起不来。
 */
#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <trace/caller.h>

/** 这些选项之下，Node 可能不许载入我们的脚本，连程序也不运行了。 */
static const char* const restrictions[] = {
    "--permission",
    "--experimental-permission",
    "--experimental-policy",
    "--experimental-config-file",
    "--experimental-default-config-file",
    "--build-snapshot",
    "--snapshot-blob",
};

/** options 里有没有上面的选项。 */
static bool is_restricting(const char* options) {
  for (size_t i = 0; i < sizeof(restrictions) / sizeof(restrictions[0]); i++)
    if (strstr(options, restrictions[i]) != NULL)
      return true;
  return false;
}

/** 这个 --env-file 是否可能设置 NODE_OPTIONS。管道只能读一遍，留给 Node。 */
static bool may_set_options(const char* path) {
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
    return true;
  FILE* file = fopen(path, "re");
  if (file == NULL)
    return false;

  char* line = NULL;
  size_t size = 0;
  bool is_found = false;
  while (!is_found && getline(&line, &size, file) > 0)
    is_found = strstr(line, "NODE_OPTIONS") != NULL;
  free(line);
  fclose(file);
  return is_found;
}

/** 命令行是否容不下我们。环境里一旦有了 NODE_OPTIONS，--env-file 里的就不算数了。 */
static bool command_line_objects(bool has_options) {
  FILE* arguments = fopen("/proc/self/cmdline", "re");
  if (arguments == NULL)
    return true;

  char* word = NULL;
  size_t size = 0;
  bool objects = false, follows_env_file = false;
  while (!objects && getdelim(&word, &size, '\0', arguments) > 0) {
    bool is_env_file = strncmp(word, "--env-file", strlen("--env-file")) == 0;
    const char* value = is_env_file ? strchr(word, '=') : NULL;
    const char* file = value != NULL ? value + 1 : word;
    bool names_file = follows_env_file || value != NULL;
    objects = is_restricting(word) ||
              (names_file && !has_options && may_set_options(file));
    follows_env_file = is_env_file && value == NULL;
  }
  free(word);
  fclose(arguments);
  return objects;
}

/** 脚本在跟踪器旁边的 js 目录里。返回它是否读得到。 */
static bool find_script(char* script, size_t size) {
  Dl_info tracer;
  char folder[PATH_MAX];
  if (!dladdr(restrictions, &tracer) || !realpath(tracer.dli_fname, folder))
    return false;
  *strrchr(folder, '/') = '\0';
  return snprintf(script, size, "%s/js/preload.cjs", folder) < (int)size &&
         access(script, R_OK) == 0;
}

/** 把 --require 写在使用者的选项前面。preload.cjs 认的是同样的写法。 */
static void require_first(const char* script, const char* theirs) {
  char* options = NULL;
  size_t size;
  FILE* out = open_memstream(&options, &size);
  if (out == NULL)
    return;
  fputs("--require=\"", out);
  for (const char* c = script; *c != '\0'; c++) {
    if (*c == '"' || *c == '\\')
      fputc('\\', out);
    fputc(*c, out);
  }
  fputc('"', out);
  if (theirs != NULL)
    fprintf(out, " %s", theirs);
  if (fclose(out) == 0)
    setenv("NODE_OPTIONS", options, 1);
  free(options);
}

/** 第二个符号是 Node 16.15 才有的；太老的 Node 读不懂脚本的语法。 */
static bool is_recent_node(void) {
  return dlsym(RTLD_DEFAULT, "node_module_register") != NULL &&
         dlsym(RTLD_DEFAULT, "node_api_symbol_for") != NULL;
}

/**
 * 设置了 UVPOOL_TRACE_JS=1 的 Node 进程，都请它载入脚本。
 * @context 进程里唯一的线程，在 main 之前。
 */
__attribute__((constructor)) static void ask_for_script(void) {
  const char* wanted = secure_getenv("UVPOOL_TRACE_JS");
  if (wanted == NULL || strcmp(wanted, "1") != 0 || !is_recent_node())
    return;

  trace_expect_callers();
  const char* theirs = secure_getenv("NODE_OPTIONS");
  if (theirs != NULL && is_restricting(theirs))
    return;
  char script[PATH_MAX];
  if (!command_line_objects(theirs != NULL) &&
      find_script(script, sizeof(script)))
    require_first(script, theirs);
}
