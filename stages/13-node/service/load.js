// 给 app.js 施压：一些用户不停地登录，另有两个用户隔一会儿访问一次 /stat 和 /page。
const http = require("node:http");
const { monitorEventLoopDelay } = require("node:perf_hooks");
const { setTimeout: sleep } = require("node:timers/promises");

const SECONDS = 3;
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1].toFixed(1);

exports.measure = async (port, users) => {
  const start = performance.now();
  async function visit(path, pause) {
    const times = [];
    while (performance.now() - start < SECONDS * 1000) {
      const asked = performance.now();
      await new Promise((done) => {
        http.get({ host: "127.0.0.1", port, path }, (reply) => reply.resume().on("end", done));
      });
      times.push(performance.now() - asked);
      if (pause) await sleep(pause);
    }
    return times;
  }

  const delay = monitorEventLoopDelay({ resolution: 10 });
  delay.enable();
  const [stats, pages, ...logins] = await Promise.all([
    visit("/stat", 20), visit("/page", 20), ...Array.from({ length: users }, () => visit("/login")),
  ]);
  const rate = (logins.flat().length * 1000) / (performance.now() - start);
  console.log(`/stat ${median(stats)} 毫秒，/page ${median(pages)} 毫秒，` +
    `每秒登录 ${rate.toFixed(0)} 次，循环延迟 ${(delay.percentile(50) / 1e6).toFixed(1)} 毫秒`);
};
