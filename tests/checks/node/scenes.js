// 被跟踪的 Node 程序。第一个参数选一幕。
const cluster = require("node:cluster");
const crypto = require("node:crypto");
const dns = require("node:dns");
const fs = require("node:fs");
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
    process.on("SIGINT", () => console.log("SIGINT"));
    console.log(`${process.pid}`);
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
