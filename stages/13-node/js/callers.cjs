// 眼下这个请求出自哪一行、哪个路由。
//
// 一次调用常常分几步，后一步在前一步的回调里提交，那时栈上已经没有使用者的代码：
// readFile 是打开、读、关闭，bcrypt.hash 是取随机数、造盐、算哈希。它们的出处不变。
// 但是在回调里提交的，也可能是队列里别人的任务。区别在于，队列总要再经过同一行代码。
"use strict";

const { executionAsyncResource } = require("node:async_hooks");
const lines = require("./lines.cjs");
const queues = require("./queues.cjs");
const routes = require("./routes.cjs");

const ofResource = new WeakMap();
const UNKNOWN = { site: "", route: routes.none, passed: [] };

// 只看 hook 之外的栈。passed 是这一串步骤经过的各行，library 是这一步所在的文件。
exports.current = (family, hook) => {
  const earlier = ofResource.get(executionAsyncResource());
  const { mine, theirs, library, isOnlyFs, stack } = lines.onStack(hook);
  const site = mine || theirs;
  if (family === "addon" && !site) return UNKNOWN; // 插件在 C++ 里提交的，不知道是替谁。
  if (family === "fs" && isOnlyFs && earlier) return earlier;

  const route = routes.current();
  if (route !== routes.none && queues.mayBeAnothersJob(route, stack)) routes.leave();
  const step = { site, route: routes.current(), library, passed: [mine, theirs] };
  if (!earlier || !site) return step;
  if (earlier.passed.includes(site)) return { ...step, route: routes.none };
  step.passed.push(...earlier.passed);
  return !mine && library === earlier.library ? { ...step, site: earlier.site } : step;
};

// 这个资源的回调里提交的请求，是 caller 的下一步。
exports.remember = (resource, caller) => {
  ofResource.set(resource, caller);
  routes.bind(resource, caller.route);
};
