// Node 每次向线程池提交请求之前，都先建立一个异步资源。趁这时把请求的出处告诉跟踪器。
// 出处是三行文字：哪一类请求、哪一行代码、哪个路由。command/sites.py 读它。
"use strict";

const hooks = require("node:async_hooks");
const fs = require("node:fs");
const callers = require("./callers.cjs");
const routes = require("./routes.cjs");

const STREAM_METHODS = ["_construct", "_read", "_write", "_writev", "_destroy"];
const TYPES = [...Object.keys(hooks.asyncWrapProviders), "Timeout", "Immediate"];
const FAMILIES = new Map(TYPES.map((type) => [type, familyOf(type)]));

let announce; // 见 addon.c
let announced = ""; // 这一次回调里最近说出的出处
let isAmbiguous = false; // 这一次回调里，是否有插件建立了任务却没有马上提交
let isInStream = false; // 出处已经由 adopt 说过了

// Node 自己的这种资源提交的是哪一类请求；不用线程池的是 null。
function familyOf(type) {
  if (/^(FSREQ|FILEHANDLECLOSEREQ)/.test(type)) return "fs";
  if (/^GET(ADDR|NAME)INFO/.test(type)) return "lookup";
  if (type.endsWith("REQUEST") && !type.startsWith("HTTP")) return "crypto";
  return null;
}

function say(text) {
  announced = text;
  return announce(text);
}

const describe = (family, { site, route }) => `${family}\n${site}\n${route()}`;

// 一个流会提交许多请求，那时栈上往往只有 Node 自己，上下文也可能是别人的。都算在建立它的地方。
function adopt(stream, methods, family) {
  const caller = callers.current(family, init);
  for (const name of methods.filter((each) => stream[each])) {
    const value = function (...args) {
      say(describe(family, caller));
      isInStream = true;
      try {
        return Reflect.apply(Object.getPrototypeOf(stream)[name], this, args);
      } finally {
        isInStream = false;
        say("");
      }
    };
    if (!Object.hasOwn(stream, name))
      Object.defineProperty(stream, name, { value, writable: true, configurable: true });
  }
}

// 文件流在构造函数里用 nextTick 安排 open。
function onTick({ callback, args }) {
  if (callback.name !== "constructNT") return;
  if (args[0] instanceof fs.ReadStream || args[0] instanceof fs.WriteStream)
    adopt(args[0], STREAM_METHODS, "fs");
}

// 插件可以先建立几个任务再提交，那就分不清谁是谁了。
function onRequest(resource, family) {
  const caller = callers.current(family, init), text = describe(family, caller);
  const previous = announced, wasUnclaimed = say(text);
  callers.remember(resource, caller);
  if (family !== "addon") return;
  isAmbiguous ||= wasUnclaimed && previous.startsWith("addon") && previous !== text;
  if (isAmbiguous) say("");
}

// 不是 Node 自己的，也不是 JavaScript 建立的，就是插件的。
function onResource(type, resource) {
  const family = FAMILIES.has(type) ? FAMILIES.get(type) : "addon";
  if (type === "TickObject") onTick(resource);
  else if (type === "ZLIB") adopt(resource, ["write"], "zlib");
  else if (family && !isInStream && !(resource instanceof hooks.AsyncResource))
    onRequest(resource, family);
}

function init(id, type, trigger, resource) {
  try {
    onResource(type, resource);
  } catch {
    say(""); // 例如栈快满了。钩子里抛出的异常会结束整个进程。
  }
}

function before() {
  if (announced) say("");
  isAmbiguous = false;
  routes.resume();
}

exports.watch = (tellTracer) => {
  announce = tellTracer;
  routes.watch();
  hooks.createHook({ init, before, trackPromises: false }).enable();
};
