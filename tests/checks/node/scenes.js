// 被跟踪的 Node 程序。第一个参数选一幕。
const child_process = require("node:child_process");
const cluster = require("node:cluster");
const crypto = require("node:crypto");
const dns = require("node:dns");
const fs = require("node:fs");
const readline = require("node:readline");
const zlib = require("node:zlib");
const { Worker, isMainThread } = require("node:worker_threads");

const [scene, argument] = process.argv.slice(2);
const ignore = () => {};
const repeat = (times, action) => Array.from({ length: times }, action);

({
  mixed() {
    process.env.UV_THREADPOOL_SIZE; // 程序自己读它，不该骗过跟踪器。
    repeat(6, () => crypto.pbkdf2("p", "s", 20000, 16, "sha256", ignore));
    repeat(2, () => crypto.scrypt("p", "s", 16, ignore));
    repeat(3, () => zlib.gzip("text", ignore));
    repeat(50, () => fs.stat(argument, ignore));
    repeat(5, () => fs.readFile(__filename, ignore));
    // 0x7f.1 在 Node 看来是主机名，在 libc 看来是数字地址：经过线程池，却不会真去查询。
    repeat(4, () => dns.lookup("0x7f.1", ignore));
  },

  family() {
    repeat(isMainThread ? 10 : 100, () => fs.lstat("/", ignore));
    if (!isMainThread) return;
    const thread = new Worker(__filename, { argv: [scene] });
    if (cluster.isPrimary) repeat(2, () => cluster.fork());
    else thread.on("exit", () => cluster.worker.disconnect());
  },

  blocked() {
    const fd = fs.openSync(argument, "r+");
    repeat(4, () => fs.read(fd, ignore));
    fs.stat("/", ignore);
    console.log("都提交了");
  },

  spin() {
    crypto.pbkdf2("p", "s", 2e9, 16, "sha256", ignore);
    console.log("开始了");
    for (;;);
  },

  clocks() {
    const now = () => Number(process.hrtime.bigint());
    const seen = { date: Date.now(), before: now() };
    fs.stat("/1", () => (seen.in_first = now()));
    fs.stat("/2", () => fs.stat("/3", () => console.log(JSON.stringify(seen))));
    seen.after = now();
  },

  // 两个线程。一个永远卡着；另一个先被哈希占一阵，循环也卡一阵，此后是很多编了号的 stat。
  long() {
    let submitted = 0, done = 0;
    const next = () => {
      const number = submitted++;
      if (number === 1000) crypto.pbkdf2("p", "s", 300000, 16, "sha256", ignore);
      if (number === 5000) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 150);
      if (number < argument) fs.stat(`/${number}`, () => (++done < argument ? next() : die()));
    };
    const die = () => process.kill(process.pid, "SIGKILL");
    fs.open("never", ignore);
    repeat(16, next);
  },

  burst() {
    repeat(Number(argument), () => fs.stat("/", ignore));
  },

  // 自己的改动排在最后，它到了，别的也就都到了。
  watch() {
    fs.watch(".", { recursive: true }, (_, name) => {
      console.log(name);
      if (name === "mine") process.exit();
    });
    fs.stat("/", () => {
      child_process.execFileSync(process.execPath, [__filename, "burst", "500"]);
      fs.writeFileSync("mine", "");
    });
  },

  ownEnvironment() {
    fs.stat("/", ignore);
    child_process.fork(__filename, ["burst", "1"], { env: { NODE_ENV: "production" } });
  },

  prompt() {
    const lines = readline.createInterface(process.stdin, process.stdout);
    lines.on("SIGCONT", () => lines.prompt());
    lines.question("node>", () => {
      lines.close();
      const idle = setInterval(ignore, 1000);
      process.on("SIGINT", () => {
        console.log("SIGINT");
        setTimeout(() => clearInterval(idle), 100);
      });
      console.log("等信号");
    });
  },

  leaveEarly() {
    repeat(12, () => crypto.pbkdf2("p", "s", 20000, 16, "sha256", ignore));
    if (isMainThread) new Worker(__filename, { argv: [scene] }).on("exit", () => {
      repeat(12, () => crypto.scrypt("p", "s", 16, { N: 1024 }, ignore));
      process.exit(5);
    });
    else process.exit();
  },

  storm() {
    let left = Number(argument);
    const next = () => left-- > 0 && fs.stat(__filename, next);
    const start = performance.now();
    repeat(64, next);
    process.on("exit", () => console.log((performance.now() - start) / 1000));
  },
})[scene]();
