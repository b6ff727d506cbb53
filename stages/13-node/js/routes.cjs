// 眼下的代码在替哪个 HTTP 请求做事。网址里可能有秘密，所以只留下路由的样子：GET /users/:id。
"use strict";

const { AsyncLocalStorage, executionAsyncResource } = require("node:async_hooks");
const channels = require("node:diagnostics_channel");

const MAX_SEGMENTS = 8;
const MAX_NAMES = 4;
const STALE = "?"; // 见 command/sites.py
const storage = new AsyncLocalStorage();
const declared = new WeakMap(); // 请求 → Fastify 给它选定的路由
const bound = new WeakMap(); // 异步资源 → 它的回调属于哪个路由

// 念得出来的一个名字，后面可以跟一位数字：users、v1、getUserById。
function isName(text) {
  const isRandom = /^[a-f]{8}|[^aeiouy\d]{6}/i.test(text);
  return /^([A-Za-z][a-z]{0,14}|[a-z]{3,9}([A-Z][a-z]{1,11}){1,3})\d?$/.test(text) && !isRandom;
}

// 不像名字的一概当作编号或者令牌。
function masked(segment) {
  const [, stem, extension] = /^(.*?)(\.[a-z]{2,5}\d?|)$/s.exec(segment);
  const names = stem.split(/[-_.]/).filter(Boolean);
  return names.length <= MAX_NAMES && names.every(isName) ? segment : `:id${extension}`;
}

function maskedPath(url) {
  const segments = url.split(/[?#]/, 1)[0].split("/");
  const shown = segments.slice(0, MAX_SEGMENTS + 1).map(masked).join("/");
  return segments.length > MAX_SEGMENTS + 1 ? `${shown}/…` : shown;
}

// 程序自己声明的路由照抄，除非其中写死了一个长长的令牌，webhook 常常这样。
const maskedPattern = (pattern) => pattern.replace(/[^/]{16,}/g, masked);

// Express 或者 Fastify 给这个请求选定的路由。
function patternOf(request) {
  const isExpress = typeof request.route?.path === "string";
  const pattern = isExpress ? request.route.path : declared.get(request);
  return pattern && maskedPath(`${request.baseUrl ?? ""}`) + maskedPattern(pattern);
}

// 返回一个函数，因为框架要过一会儿才选定路由。
// 回复发出之后就不再算数：这个请求留下的定时器、连接和队列，以后是替别人做事的。
function routeOf(weakResponse, method, url) {
  let path;
  return () => {
    const response = weakResponse.deref();
    if (!response || response.writableEnded) return STALE;
    return `${method} ${patternOf(response.req) || (path ??= maskedPath(url))}`;
  };
}

exports.watch = () => {
  channels.subscribe("http.server.request.start", ({ request, response }) => {
    const route = routeOf(new WeakRef(response), request.method, request.url);
    bound.set(executionAsyncResource(), route); // 正文稍后才到，那是同一个资源的另一次回调。
    storage.enterWith(route);
  });
  channels.subscribe("tracing:fastify.request.handler:start", ({ request, route }) => {
    if (request?.raw) declared.set(request.raw, route?.url);
  });
};

exports.none = () => "";
exports.current = () => storage.getStore() ?? exports.none;
exports.leave = () => storage.enterWith(exports.none);
exports.bind = (resource, route) => bound.set(resource, route);

// 在每次回调之前调用。Node 26 自己不把上下文带进解析器和插件的回调。
exports.resume = () => {
  const route = bound.get(executionAsyncResource());
  if (route && route !== exports.current()) storage.enterWith(route);
};
