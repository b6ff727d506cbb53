// 一个小服务：登录要算哈希，另外两个接口只碰一下文件。它在回环地址上给自己施压，三秒后结束。
//   node app.js [idle | busy | limit | threads]
const crypto = require("node:crypto");
const fs = require("node:fs");
const http = require("node:http");
const { promisify } = require("node:util");
const { Worker, isMainThread, parentPort } = require("node:worker_threads");
const { measure } = require("./load.js");

const RECIPE = ["盐", 60000, 64, "sha512"];
const hashInPool = (password) => promisify(crypto.pbkdf2)(password, ...RECIPE);

// 每个 helper 同时只做一件事，其余的在 JavaScript 里排队，不占线程池。
function takingTurns(helpers) {
  const waiting = [];
  return async (password) => {
    const helper = helpers.pop() ?? (await new Promise((resolve) => waiting.push(resolve)));
    try {
      return await helper(password);
    } finally {
      if (waiting.length > 0) waiting.shift()(helper);
      else helpers.push(helper);
    }
  };
}

function hashInOwnThread() {
  const worker = new Worker(__filename);
  worker.unref();
  return (password) => new Promise((resolve) => {
    worker.once("message", resolve).postMessage(password);
  });
}

const HASHERS = {
  idle: () => hashInPool,
  busy: () => hashInPool,
  limit: () => takingTurns([hashInPool, hashInPool]),
  threads: () => takingTurns([hashInOwnThread(), hashInOwnThread()]),
};

function serve(mode = "busy") {
  if (!Object.hasOwn(HASHERS, mode)) {
    console.error(`参数只能是 ${Object.keys(HASHERS).join("、")} 之一。`);
    process.exit(2);
  }
  const hash = HASHERS[mode]();
  const routes = {
    "/login": () => hash("口令"),
    "/stat": () => promisify(fs.stat)(__filename),
    "/page": () => promisify(fs.readFile)(__filename),
  };
  const server = http.createServer(async (request, response) => {
    await routes[request.url]?.();
    response.end();
  });
  server.listen(0, "127.0.0.1", async () => {
    await measure(server.address().port, mode === "idle" ? 0 : 8);
    server.close();
  });
}

if (isMainThread) serve(process.argv[2]);
else parentPort.on("message", (text) => parentPort.postMessage(crypto.pbkdf2Sync(text, ...RECIPE)));
