// 各有一种毛病的小程序。第一个参数选一种；请求做什么，由 symptoms.c 按路径决定。
const cluster = require("node:cluster");
const dns = require("node:dns/promises");
const fs = require("node:fs/promises");
const { setTimeout: sleep } = require("node:timers/promises");

const [symptom, ...args] = process.argv.slice(2);
const many = (count, action) => Promise.all(Array.from({ length: count }, (_, i) => action(i)));
const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

({
  // 一共 count 个，同时至多 limit 个，后面跟着一次 stat。
  async jobs(path, count, limit = count) {
    let left = Number(count);
    const done = many(Number(limit), async () => {
      while (left-- > 0) await fs.access(path);
    });
    await Promise.all([done, fs.stat("/")]);
  },

  async blockedLoop(count) {
    for (let round = 0; round < 2; round++) {
      const done = many(Number(count), () => fs.access("/io/20"));
      block(300);
      await done;
    }
  },

  lookups(others) {
    many(Number(others), () => fs.access("/io/700"));
    many(8, () => dns.lookup("slow.invalid").catch(() => {}));
  },

  // 每个用户等到回答才再问，中间隔着定时器，所以记录里没有这层因果。
  users() {
    many(12, async () => {
      for (let visit = 0; visit < 3; visit++) await fs.access("/io/150").then(() => sleep(1));
    });
  },

  oneSlow() {
    fs.access("/io/1100");
    many(50, () => fs.access("/"));
  },

  // 一个进程卡在三个命名管道上，另一个请求更多，却没有事。
  hungWorker(fifo) {
    if (cluster.isWorker) {
      many(3, () => fs.open(fifo));
      process.send("已经提交");
      return;
    }
    many(100, () => fs.stat("/"));
    const worker = cluster.fork();
    worker.on("message", () => sleep(1500).then(() => worker.process.kill("SIGKILL")));
  },

  // 先堵上一阵，此后一直正常；标准输入关掉才结束。
  async recovered() {
    await many(8, () => fs.access("/io/200"));
    await sleep(1200);
    await fs.stat("/");
    console.log("好了");
    process.stdin.resume();
  },
})[symptom](...args);
