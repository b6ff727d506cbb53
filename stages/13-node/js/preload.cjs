// --js 的入口，先于使用者的代码载入每个 Node 进程和 Worker。是 trace/node_options.c 请来的。
"use strict";

const { existsSync } = require("node:fs");
const threads = require("node:worker_threads");

const OPTION = `--require="${__filename.replace(/["\\]/g, "\\$&")}"`;

function addOption(env) {
  env.NODE_OPTIONS = "NODE_OPTIONS" in env ? `${OPTION} ${env.NODE_OPTIONS}` : OPTION;
  return env;
}

// node --watch 的父进程不载入脚本，它添的那一份也传了下来，所以可能不止一份。
function removeOption() {
  const { env } = process;
  while (env.NODE_OPTIONS?.startsWith(`${OPTION} `))
    env.NODE_OPTIONS = env.NODE_OPTIONS.slice(OPTION.length + 1);
  if (env.NODE_OPTIONS === OPTION) delete env.NODE_OPTIONS;
}

// Worker 通常继承我们；给了它 env 或 execArgv，它就在建立时重新读一遍 NODE_OPTIONS。
// 进程换了用户，可能就读不到脚本了，那时要让它别继承，否则它起不来。
function construct(Worker, [file, options], subclass) {
  if (!existsSync(__filename)) options = { ...options, execArgv: options?.execArgv ?? [] };
  else if (options?.env && typeof options.env === "object")
    options = { ...options, env: addOption({ ...options.env }) };
  else if (options?.execArgv) addOption(process.env);
  try {
    return Reflect.construct(Worker, [file, options], subclass);
  } finally {
    removeOption();
  }
}

removeOption();
try {
  const addon = { exports: {} };
  process.dlopen(addon, `${__dirname}/addon.so`, require("node:os").constants.dlopen.RTLD_NOW);
  require("./requests.cjs").watch(addon.exports);
  threads.Worker = new Proxy(threads.Worker, { construct });
} catch {
  // 例如 --no-addons，或者这个进程里没有跟踪器。程序照常运行，只是请求没有出处。
}
for (const file of Object.keys(require.cache))
  if (file.startsWith(`${__dirname}/`)) delete require.cache[file];
