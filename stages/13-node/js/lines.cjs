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
const passers = new Set();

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
const isLibrary = (file) => file.includes("/node_modules/");
const passesOn = (frame) => PASSING_ON.includes(frame?.call.getFunctionName());
const placeOf = ({ call, file }) => `${call.getPosition()} ${file}`;
const pathOf = (file) => (file.startsWith("file:") ? fileURLToPath(file) : file);

// 程序开启了 source map（例如 tsx），就换算成源文件里的位置。
function locate(file, line, column) {
  const entry = findSourceMap(file)?.findEntry(line - 1, column - 1);
  if (entry?.originalSource) [file, line] = [entry.originalSource, entry.originalLine + 1];
  const bytes = Buffer.from(`${pathOf(file)}:${line}`);
  return bytes.length > MAX_SITE_BYTES ? `…${bytes.subarray(-MAX_SITE_BYTES)}` : `${bytes}`;
}

function siteOf(frame) {
  if (!frame) return "";
  const { call, file } = frame, key = placeOf(frame);
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  if (!remembered.has(key))
    remembered.set(key, locate(file, call.getLineNumber(), call.getColumnNumber()));
  return remembered.get(key);
}

// 使用者的中间件调用了 next()，此后的事就与它无关。它 await next() 的时候，栈上已经没有 next，
// 所以要记住那是哪一行。
function usersFrame(frames) {
  const isAwaitingNext = (frame) => frame.call.isAsync() && passers.has(siteOf(frame));
  frames.forEach((frame, depth) => {
    if (!isLibrary(frame.file) && passesOn(frames[depth - 1])) passers.add(siteOf(frame));
  });
  const depth = frames.findIndex(({ file }) => !isLibrary(file));
  const isPasser = depth > 0 &&
    (frames.slice(0, depth).some(passesOn) || isAwaitingNext(frames[depth]));
  return isPasser ? undefined : frames[depth];
}

// hook 之外（包括正在 await 的）最里面的一行：mine 是使用者的，theirs 也可以是库的。
// 没有就是空字符串。
exports.onStack = (hook) => {
  const stack = capture(hook)
    .map((call) => ({ call, file: call.getFileName() }))
    .filter(({ file }) => file && !isOurs(file));
  const frames = stack.filter(({ file }) => !isNodes(file));
  return {
    mine: siteOf(usersFrame(frames)),
    theirs: siteOf(frames[0]),
    stack,
    library: frames[0]?.file,
    isOnlyFs: stack.every(({ file }) => /^node:(fs$|internal\/fs\/)/.test(file)),
  };
};

Object.assign(exports, { isLibrary, isNodes, passesOn, placeOf });
