// 程序里的队列常常在一个 HTTP 请求的上下文里，启动另一个请求的任务。从调用栈认出这种情况。
"use strict";

const { isLibrary, isNodes, passesOn, placeOf } = require("./lines.cjs");

const startersOfRoute = new WeakMap(); // 一个 HTTP 请求 → 它经过的各处 → 当初是哪个函数走到那里的

const isUsers = ({ file }) => !isLibrary(file) && !isNodes(file);
const isTimer = ({ call, file }) =>
  file === "node:internal/timers" || call.getFunctionName() === "runMicrotask";
const functionOf = ({ call, file }) =>
  `${call.getEnclosingLineNumber()} ${call.getEnclosingColumnNumber()} ${file}`;

// 同步的调用，里面的在前，到框架的 next 为止。
function callsSinceNext(stack) {
  const edge = stack.findIndex((frame) => isLibrary(frame.file) && passesOn(frame));
  return (edge < 0 ? stack : stack.slice(0, edge)).filter(({ call }) => !call.isAsync());
}

// 像 async.queue：库设一个定时器，到时候把攒下的任务一起启动。
function isStartedByTimer(calls) {
  const outside = calls.slice(calls.findLastIndex(isUsers));
  return calls.some(isUsers) && outside.some(({ file }) => isLibrary(file)) && outside.some(isTimer);
}

// 像 p-queue：做完一个就启动下一个。又经过了同一处，当初的处理函数却不在栈上。
function isStartedByPreviousJob(route, calls, stack) {
  const starters = startersOfRoute.get(route) ?? new Map();
  startersOfRoute.set(route, starters);
  const way = calls.slice(calls.findIndex(isUsers) + 1, calls.findLastIndex(isUsers) + 1);
  for (const place of way.filter(({ file }) => !isNodes(file)).map(placeOf))
    if (!starters.has(place)) starters.set(place, functionOf(way.at(-1)));

  const isGone = (starter) => starter && !stack.some((frame) => functionOf(frame) === starter);
  return calls.some((frame) => isGone(starters.get(placeOf(frame))));
}

exports.mayBeAnothersJob = (route, stack) => {
  const calls = callsSinceNext(stack);
  return isStartedByTimer(calls) || isStartedByPreviousJob(route, calls, stack);
};
