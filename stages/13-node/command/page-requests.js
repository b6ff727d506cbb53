// 一个进程的请求，按提交的顺序、按列存放。时间的单位都是纳秒。数据来自 page_data.py。

const [DONE, CANCELLED, RUNNING, WAITING] = [0, 1, 2, 3];
const COLORS = ["#c0612f", "#2b7bb0", "#3d8b45", "#9450a0", "#b08400", "#1d8f8a", "#c04a72"];
const OTHER_COLOR = "#85817a";

function duration(ns) {
  if (ns < 999500) return `${Math.round(ns / 1e3)} 微秒`;
  const [value, unit] = ns < 999.5e6 ? [ns / 1e6, "毫秒"] : [ns / 1e9, "秒"];
  return `${value.toFixed(value < 99.95 ? 1 : 0)} ${unit}`;
}

// score 最大的那一个；一个也没有就是 -1。
function best(candidates, score) {
  let found = -1;
  for (const i of candidates) if (found < 0 || score(i) > score(found)) found = i;
  return found;
}

class Requests {
  static async unpack(base64) {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Requests(await new Response(stream).json());
  }

  constructor(data) {
    Object.assign(this, data);
    this.count = this.queued.length;
    for (let i = 0; i < this.count; i++) {
      this.queued[i] += this.queued[i - 1] ?? 0;
      this.started[i] += this.queued[i];
      this.ended[i] += this.started[i];
      this.collected[i] += this.ended[i];
    }
    this.uncollected = new Set(this.uncollected);
    this.colors = this.kinds.map((_, kind) => COLORS[this.order.indexOf(kind)] ?? OTHER_COLOR);
  }

  ran(i) { return this.state[i] === DONE || this.state[i] === RUNNING; }
  wait(i) { return this.started[i] - this.queued[i]; }
  run(i) { return this.ended[i] - this.started[i]; }
  back(i) { return this.collected[i] - this.ended[i]; }
  life(i) { return this.collected[i] - this.queued[i]; }
  name(i) { return this.kinds[this.kind[i]]; }
  color(i) { return this.colors[this.kind[i]]; }
  title(i) { return `${this.name(i)} ${this.texts[this.text[i]]}`.trim(); }
  origin(i) { return this.sites[this.site[i]]?.filter(Boolean).join("　") ?? ""; }

  where(isWanted) { return [...this.queued.keys()].filter(isWanted); }
  slowest(isWanted) { return best(this.where(isWanted), (i) => this.life(i)); }
  hasDetailAt(time) { return this.spans.some(([begin, end]) => begin <= time && time <= end); }

  // 这一刻的钟点；旧版的记录里没有。
  clock(time) {
    if (this.wallMs === null) return `${(time / 1e9).toFixed(3)} 秒`;
    return new Date(this.wallMs + time / 1e6).toLocaleString("zh-CN", {
      month: "long", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit",
      fractionalSecondDigits: 3,
    });
  }

  // 离 time 最近的请求，看的是它从 from 到 to 的那个阶段。
  nearest(time, from, to, isWanted, slack = Infinity) {
    const distance = (i) => Math.max(from[i] - time, time - to[i], 0);
    return best(this.where((i) => isWanted(i) && distance(i) <= slack), (i) => -distance(i));
  }

  nearestOn(worker, time, slack) {
    return this.nearest(time, this.started, this.ended, (i) => this.worker[i] === worker, slack);
  }
}
