// 眼下的代码在替哪个 HTTP 请求做事。网址里可能有秘密，所以只留下路由的样子：GET /users/:id。
"use strict";

const { AsyncLocalStorage, executionAsyncResource } = require("node:async_hooks");
const channels = require("node:diagnostics_channel");

const MAX_SEGMENTS = 8;
const MAX_WORDS = 4;
const storage = new AsyncLocalStorage();
const declared = new WeakMap(); // 请求 → Fastify 给它选定的路由
const bound = new WeakMap(); // 异步资源 → 它的回调属于哪个路由

// 念得出来的一个词，后面可以跟一位数字：users、v1、oauth2。
function isWord(text) {
  const isRandom = /^[a-f]{8}|[^aeiouy\d]{6}/i.test(text);
  return /^[A-Za-z][a-z]{0,14}\d?$/.test(text) && !isRandom;
}

// 不像名字的一概当作编号或者令牌。
function masked(segment) {
  const [, stem, extension] = /^(.*?)(\.[a-z]{2,5}\d?|)$/s.exec(segment);
  const words = stem.split(/[-_.]|(?=[A-Z][a-z])/).filter(Boolean);
  return words.length <= MAX_WORDS && words.every(isWord) ? segment : `:id${extension}`;
}

function maskedPath(url) {
  const segments = url.split(/[?#]/, 1)[0].split("/");
  const shown = segments.slice(0, MAX_SEGMENTS + 1).map(masked).join("/");
  return segments.length > MAX_SEGMENTS + 1 ? `${shown}/…` : shown;
}

// 返回一个函数，因为框架要过一会儿才选定路由。
// 回复发出之后就不再算数：这个请求顺手建立的定时器和连接，以后是替别人做事的。
function routeOf(weakResponse, method, url) {
  let path;
  return () => {
    const response = weakResponse.deref();
    if (!response || response.writableEnded) return "";
    const { route, baseUrl = "" } = response.req;
    if (typeof route?.path === "string") return `${method} ${maskedPath(baseUrl)}${route.path}`;
    path ??= maskedPath(url);
    return `${method} ${declared.get(response.req) ?? path}`;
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
exports.bind = (resource, route) => bound.set(resource, route);

// 在每次回调之前调用。Node 26 自己不把上下文带进解析器和插件的回调。
exports.resume = () => {
  const route = bound.get(executionAsyncResource());
  if (route && route !== exports.current()) storage.enterWith(route);
};
