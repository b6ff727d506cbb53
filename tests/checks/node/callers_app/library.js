// 冒充 node_modules 里的几个库。
const crypto = require("node:crypto");
const fs = require("node:fs");

// 像 bcrypt.hash：费时的一步在回调里才提交。
exports.hash = (done) => crypto.randomBytes(16, (error, salt) => {
  crypto.scrypt("p", salt, 16, { N: 16 }, done);
});

// 像 Koa 的 next() 和它后面的中间件。
exports.next = async function next() {
  await serve();
};
async function serve() {
  await fs.promises.opendir("/").then((folder) => folder.closeSync()); // @first
  await fs.promises.realpath("/"); // @second
}

// 一个任务做完，就在它的回调里开始下一个。攒够两个才开始，第二个就一定排过队。
exports.queue = () => {
  const jobs = [];
  function run() {
    fs.lstat(jobs[0].path, () => { // @queue
      const { done } = jobs.shift();
      if (jobs.length > 0) run();
      done();
    });
  }
  return (path, done) => jobs.push({ path, done }) === 2 && run();
};

// 像 p-queue：一个任务做完，就在它的上下文里开始下一个。两个都做完才回复。
exports.serial = () => {
  const run = (job) => job();
  let first, secondCame;
  async function runBoth(job) {
    const [, second] = await Promise.all([run(job), new Promise((go) => (secondCame = go))]);
    first = null;
    await run(second);
  }
  return (job) => (first ? (secondCame(job), first) : (first = runBoth(job)));
};

// 像 async.queue：攒够两个，就在一个定时器里一起开始。
exports.batch = () => {
  const jobs = [];
  return (job, done) => {
    if (jobs.push({ job, done }) < 2) return;
    const due = jobs.splice(0);
    setImmediate(async () => {
      await Promise.all(due.map((each) => each.job()));
      due.forEach((each) => each.done());
    });
  };
};
