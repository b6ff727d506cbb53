// 在 Worker 和子进程里各运行一遍自己。每一遍查看一个以自己命名的路径，说出见到的 NODE_OPTIONS。
import { execFileSync } from "node:child_process";
import { writeSync } from "node:fs";
import { stat } from "node:fs/promises";
import { SHARE_ENV, Worker } from "node:worker_threads";

const [self, name = "main"] = process.argv.slice(1);
await stat(`/is/${name}`).catch(() => {}); // @stat
writeSync(1, `${name} ${process.env.NODE_OPTIONS} ${globalThis.theirs}\n`);

if (name === "main") {
  const workers = {
    worker: {}, shared: { env: SHARE_ENV }, env: { env: {} }, execArgv: { execArgv: [] },
  };
  for (const [each, options] of Object.entries(workers))
    new Worker(self, { argv: [each], ...options });
  const children = { child: process.env, bare: {}, own: { NODE_OPTIONS: "--no-warnings" } };
  for (const [each, env] of Object.entries(children))
    execFileSync(process.execPath, [self, each], { env, stdio: "inherit" });
}
