// 算五个 scrypt 密钥，同时做一次 stat。换了线程池，密钥应当不变，stat 不必再等。
const crypto = require("node:crypto");
const fs = require("node:fs/promises");
const scrypt = require("node:util").promisify(crypto.scrypt);

async function main() {
  const passwords = ["a", "b", "c", "d", "e"];
  const keys = Promise.all(passwords.map((password) => scrypt(password, "盐", 16, { p: 4 })));

  const start = performance.now();
  await fs.stat(__filename);
  console.log(`排在五个 scrypt 后面的 stat 用了 ${(performance.now() - start).toFixed(1)} 毫秒。`);
  for (const key of await keys) console.log(key.toString("hex"));
}

main();
