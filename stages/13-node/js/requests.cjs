// Node 每次向线程池提交请求之前，都先建立一个异步资源。趁这时把请求的出处告诉跟踪器。
// 出处是三行文字：哪一类请求、哪一行代码、哪个路由。command/sites.py 读它。
"use strict";

const hooks = require("node:async_hooks");
const fs = require("node:fs");
const lines = require("./lines.cjs");
const routes = require("./routes.cjs");

const STREAM_METHODS = ["_construct", "_read", "_write", "_writev", "_destroy"];
const TIMERS = ["Timeout", "Immediate"];
const FAMILIES = new Map(Object.keys(hooks.asyncWrapProviders).map((type) => [type, family(type)]));

let announce; // 见 addon.c
let announced = ""; // 这一次回调里最近说出的出处
let isAmbiguous = false; // 这一次回调里，是否有插件建立了任务却没有马上提交
let isInStream = false; // 出处已经由 adopt 说过了
const fileSites = new WeakMap(); // 文件操作的异步资源 → 它出自哪一行

// Node 自己的这种资源提交的是哪一类请求；不用线程池的是 null。
function family(type) {
  if (/^(FSREQ|FILEHANDLECLOSEREQ)/.test(type)) return "fs";
  if (/^GET(ADDR|NAME)INFO/.test(type)) return "lookup";
  if (type.endsWith("REQUEST") && !type.startsWith("HTTP")) return "crypto";
  return null;
}

function say(text) {
  announced = text;
  return announce(text);
}

const describe = (kind, site, route) => `${kind}\n${site}\n${route}`;

// 一个流会提交许多请求，那时栈上往往只有 Node 自己，上下文也可能是别人的。都算在建立它的地方。
function adopt(stream, methods, kind) {
  const site = lines.site(lines.stack()), route = routes.current();
  for (const name of methods.filter((each) => stream[each])) {
    const value = function (...args) {
      say(describe(kind, site, route()));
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

// readFile 一类的函数分几步做，后一步在前一步的回调里提交，出处不变。
function onFileRequest(resource) {
  const stack = lines.stack();
  const isNextStep = stack.every(lines.isInFsModule);
  const site = isNextStep ? fileSites.get(hooks.executionAsyncResource()) : lines.site(stack);
  fileSites.set(resource, site);
  say(describe("fs", site ?? "", routes.current()()));
}

// 插件可以先建立几个任务，以后再提交；也可以在一个任务的回调里，提交别人排着队的任务。
// 前一种分不清谁是谁，后一种栈是空的，都记作不知道。
function onAddonTask() {
  const site = lines.site(lines.stack()), previous = announced;
  const text = site && describe("addon", site, routes.current()());
  const wasUnclaimed = say(text);
  isAmbiguous ||= wasUnclaimed && previous.startsWith("addon") && previous !== text;
  if (isAmbiguous) say("");
}

function onResource(type, resource) {
  const kind = FAMILIES.get(type);
  if (type === "TickObject") onTick(resource);
  else if (type === "ZLIB") adopt(resource, ["write"], "zlib");
  else if (kind === null || isInStream) return;
  else if (kind === "fs") onFileRequest(resource);
  else if (kind) say(describe(kind, lines.site(lines.stack()), routes.current()()));
  else if (!TIMERS.includes(type) && !(resource instanceof hooks.AsyncResource)) onAddonTask();
}

exports.watch = (tellTracer) => {
  announce = tellTracer;
  routes.watch();
  hooks.createHook({
    trackPromises: false,
    init(id, type, trigger, resource) {
      try {
        onResource(type, resource);
      } catch {
        say(""); // 例如栈快满了。钩子里抛出的异常会结束整个进程。
      }
    },
    before() {
      if (announced) say("");
      isAmbiguous = false;
      routes.resume();
    },
  }).enable();
};
