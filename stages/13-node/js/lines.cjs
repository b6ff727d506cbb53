// 从调用栈里找出使用者的那一行。
"use strict";

const { findSourceMap } = require("node:module");
const { fileURLToPath } = require("node:url");
const vm = require("node:vm");

const MAX_FRAMES = 24;
const MAX_SITE_BYTES = 360; // 连同路由，要放得进 TRACE_MAX_CALLER。
const MAX_REMEMBERED = 10000;
const PASSING_ON = ["next", "dispatch"]; // Express、Fastify 和 Koa 把请求交给下一个中间件
const remembered = new Map();

// 另建一个上下文，就不必改动使用者的 Error。
const capture = vm.runInNewContext(`
  Error.stackTraceLimit = ${MAX_FRAMES};
  Error.prepareStackTrace = (error, frames) => frames;
  (function capture(skipped) {
    const holder = {};
    Error.captureStackTrace(holder, skipped);
    return holder.stack;
  })`);

const isOurs = (file) => file.startsWith(__dirname) || file === "node:internal/async_hooks";
const isNodes = (file) => /^(node|data):/.test(file);
const pathOf = (file) => (file.startsWith("file:") ? fileURLToPath(file) : file);

// 由内向外的各层调用，包括正在 await 的。
exports.stack = function stack() {
  const frames = capture(stack).map((call) => ({ call, file: call.getFileName() }));
  return frames.filter(({ file }) => file && !isOurs(file));
};

exports.isInFsModule = ({ file }) => /^node:(fs$|internal\/fs\/)/.test(file);

// 程序开启了 source map（例如 tsx），就换算成源文件里的位置。
function locate(file, line, column) {
  const entry = findSourceMap(file)?.findEntry(line - 1, column - 1);
  if (entry?.originalSource) [file, line] = [entry.originalSource, entry.originalLine + 1];
  const bytes = Buffer.from(`${pathOf(file)}:${line}`);
  return bytes.length > MAX_SITE_BYTES ? `…${bytes.subarray(-MAX_SITE_BYTES)}` : `${bytes}`;
}

function siteOf({ call, file }) {
  const key = `${call.getPosition()} ${file}`;
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  if (!remembered.has(key))
    remembered.set(key, locate(file, call.getLineNumber(), call.getColumnNumber()));
  return remembered.get(key);
}

// 最里面的一层使用者的代码；没有，就是最里面的一层库；栈上只有 Node 自己，就是空字符串。
exports.site = (stack) => {
  const frames = stack.filter(({ file }) => !isNodes(file));
  for (const frame of frames) {
    if (!frame.file.includes("/node_modules/")) return siteOf(frame);
    if (PASSING_ON.includes(frame.call.getFunctionName())) break; // 再往外的只是过路的。
  }
  return frames.length > 0 ? siteOf(frames[0]) : "";
};
