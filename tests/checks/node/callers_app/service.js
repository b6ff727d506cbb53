// 一个给自己发请求的服务。行尾的 @名字 是标准答案：这一行提交的请求应当记在这一行。
const crypto = require("node:crypto");
const dns = require("node:dns");
const fs = require("node:fs");
const http = require("node:http");
const { once } = require("node:events");
const { promisify } = require("node:util");
const zlib = require("node:zlib");
const library = require("library");

const ignore = () => {};
const enqueue = library.queue(), serial = library.serial(), batch = library.batch();
const jobFor = (request) => () => fs.promises.lstat(request.url).catch(ignore); // @job
const log = fs.createWriteStream("log"); // @log
const ROUTES = {
  async await(request, reply) {
    await new Promise(setImmediate);
    await fs.promises.readFile(__filename); // @readFile
    await promisify(crypto.pbkdf2)("p", "s", 10, 16, "sha1"); // @pbkdf2
    reply();
  },
  callback: (request, reply) => fs.readFile(__filename, reply), // @callback
  body: (request, reply) => request.resume().on("end", () => fs.access("/", reply)), // @body
  lookup: (request, reply) => dns.lookup("0x7f.1", reply), // @lookup
  hash: (request, reply) => library.hash(reply), // @hash
  stream(request, reply) {
    const file = fs.createReadStream(__filename, { highWaterMark: 512 }); // @stream
    const zipped = file.pipe(zlib.createGzip()).resume(); // @gzip
    Promise.all([once(file, "close"), once(zipped, "close")]).then(reply);
  },
  async static(request, reply) {
    await library.next(); // 只是过路的。
    reply();
  },
  log: (request, reply) => log.write("一行\n", reply),
  queue: (request, reply) => enqueue(request.url, reply),
  serial: (request, reply) => serial(jobFor(request)).then(reply),
  batch: (request, reply) => batch(jobFor(request), reply),
  again: (request, reply) => jobFor(request)().then(reply).then(jobFor(request)),
  masked: (request, reply) => fs.statfs("/", reply),
  declared(request, reply) {
    const route = { path: "/2fa/bot123456:s3cret-A1/:name" };
    Object.assign(request, { baseUrl: "/declared/42", route }); // 像 Express
    fs.statfs("/", reply);
  },
};

const server = http.createServer((request, response) => {
  ROUTES[/\w+/.exec(request.url)](request, () => response.end());
  if (request.url === "/hash") response.on("finish", () => fs.readlink("/", ignore)); // @late
});

// 正文晚一步才发：等服务器收到了请求头。
function visit(path) {
  const { port } = server.address(), headers = { expect: "100-continue" };
  const request = http.request({ host: "127.0.0.1", port, path, method: "POST", headers });
  request.on("continue", () => request.end("正文"));
  return once(request, "response").then(([response]) => once(response.resume(), "end"));
}

server.listen(0, "127.0.0.1", async () => {
  for (let round = 0; round < 2; round++) await Promise.all(process.argv.slice(2).map(visit));
  server.close();
});
