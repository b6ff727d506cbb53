// 时间线：上面是排队的请求数，下面每个工作线程一条泳道。时间的单位都是纳秒。
// 请求可能有一百万个，所以按列存放，窄过两个像素的合并起来画。
"use strict";

const [DONE, CANCELLED, RUNNING, WAITING] = [0, 1, 2, 3];
const COLORS = ["#c0612f", "#2b7bb0", "#3d8b45", "#9450a0", "#b08400", "#1d8f8a", "#c04a72"];
const [LEFT, DEPTH_TOP, DEPTH_HEIGHT, LANES_TOP, AXIS_HEIGHT] = [52, 18, 64, 92, 24];

function duration(ns) {
  if (ns < 999500) return `${Math.round(ns / 1e3)} 微秒`;
  const [value, unit] = ns < 999.5e6 ? [ns / 1e6, "毫秒"] : [ns / 1e9, "秒"];
  return `${value.toFixed(value < 99.95 ? 1 : 0)} ${unit}`;
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children); // 字符串只会成为文字。
  return made;
}

// 各列的顺序和 page.py 一致。
async function unpack(root) {
  const pool = JSON.parse(root.dataset.about), n = pool.count;
  const binary = atob(root.querySelector("script").textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const data = await new Response(stream).arrayBuffer();

  const [queued, started, ended] = [0, 8, 16].map((at) => new Float64Array(data, at * n, n));
  const [kind, worker] = [24, 26].map((at) => new Uint16Array(data, at * n, n));
  const state = new Uint8Array(data, 28 * n, n), texts = new Uint8Array(data, 29 * n);
  const textAt = new Uint32Array(n + 1), worst = [];
  for (let i = 0; i < n; i++) {
    queued[i] += i ? queued[i - 1] : 0;
    started[i] += queued[i];
    ended[i] += started[i];
    textAt[i + 1] = texts.indexOf(0, textAt[i]) + 1;
    const rival = worst[kind[i]] ?? i;
    if (started[i] - queued[i] >= started[rival] - queued[rival]) worst[kind[i]] = i;
  }
  const colors = pool.kinds.map((_, code) => COLORS[pool.order.indexOf(code)] ?? "#85817a");
  return {
    ...pool, queued, started, ended, kind, worker, state, worst, colors,
    left: started.slice().sort(), // 各个请求离开队列的时刻
    ran: (i) => state[i] === DONE || state[i] === RUNNING,
    text: (i) => new TextDecoder().decode(texts.subarray(textAt[i], textAt[i + 1] - 1)),
  };
}

class Chart {
  constructor(canvas, pool) {
    Object.assign(this, { canvas, pool, from: pool.begin, to: pool.end, chosen: -1 });
    this.lane = Math.max(2, Math.min(26, Math.floor(400 / pool.nthreads)));
    this.bottom = LANES_TOP + this.lane * pool.nthreads;
  }

  x(time) { return ((time - this.from) / (this.to - this.from)) * this.width; }
  time(x) { return this.from + (x / this.width) * (this.to - this.from); }

  show(from, span) {
    const { begin, end } = this.pool;
    span = Math.min(Math.max(span, 1e4), end - begin);
    this.from = Math.min(Math.max(from, begin), end - span);
    this.to = this.from + span;
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  zoom(factor, x = this.width / 2) {
    const span = Math.min((this.to - this.from) * factor, this.pool.end - this.pool.begin);
    this.show(this.time(x) - (span * x) / this.width, span);
  }

  draw() {
    const { canvas } = this, style = getComputedStyle(canvas), height = this.bottom + AXIS_HEIGHT;
    this.frame = null;
    this.width = canvas.clientWidth - LEFT;
    if (this.width <= 0) return;
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    const ink = (name) => (pen.fillStyle = pen.strokeStyle = style.getPropertyValue(`--${name}`));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(LEFT, 0);
    pen.font = `12px ${style.fontFamily}`;
    pen.textBaseline = "middle";
    this.drawAxes(pen, ink);
    this.drawDepth(pen, ink);
    pen.rect(0, 0, this.width, this.bottom);
    pen.clip();
    this.drawLanes(pen);
    if (this.chosen >= 0) this.drawChosen(pen, ink);
  }

  drawAxes(pen, ink) {
    ink("panel");
    pen.fillRect(0, DEPTH_TOP, this.width, DEPTH_HEIGHT);
    pen.fillRect(0, LANES_TOP, this.width, this.bottom - LANES_TOP);
    ink("faint");
    for (let n = 0; n < this.pool.nthreads; n += Math.ceil(15 / this.lane))
      pen.fillText(`线程 ${n + 1}`, -LEFT, LANES_TOP + (n + 0.5) * this.lane, LEFT - 4);

    const rough = ((this.to - this.from) * 90) / this.width;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((times) => times * power >= rough);
    const digits = Math.max(0, 9 - Math.floor(Math.log10(step)));
    for (let time = Math.ceil(this.from / step) * step; time < this.to; time += step) {
      const label = `${(time / 1e9).toFixed(digits)} 秒`, x = this.x(time);
      pen.fillRect(x, this.bottom, 1, 6);
      if (x + pen.measureText(label).width < this.width) pen.fillText(label, x, this.bottom + 15);
    }
  }

  // 每个像素画它那段时间里的最大值，再短的尖峰也看得见。
  drawDepth(pen, ink) {
    const { queued, left, count } = this.pool, depths = [];
    for (let x = -1, joined = 0, gone = 0; x < this.width; x++) {
      const until = this.time(x + 1);
      let most = joined - gone;
      for (; joined < count && queued[joined] < until; joined++) {
        while (gone < joined && left[gone] <= queued[joined]) gone++;
        most = Math.max(most, joined + 1 - gone);
      }
      while (gone < joined && left[gone] < until) gone++;
      if (x >= 0) depths.push(most);
    }
    const peak = Math.max(...depths), unit = DEPTH_HEIGHT / Math.max(peak, 4);
    ink("faint");
    pen.fillText("排队数", -LEFT, DEPTH_TOP + 22);
    pen.fillText(`最多 ${peak}`, -LEFT, DEPTH_TOP + 40, LEFT - 4);
    pen.globalAlpha = 0.5;
    depths.forEach((depth, x) => pen.fillRect(x, DEPTH_TOP + DEPTH_HEIGHT, 1, -depth * unit));
    pen.globalAlpha = 1;
  }

  drawLanes(pen) {
    const { pool, width, lane } = this, height = lane - (lane > 6 ? 3 : 0);
    const cover = new Float32Array(width * pool.nthreads), kinds = new Uint16Array(cover.length);
    for (let i = 0; i < pool.count && pool.queued[i] < this.to; i++) {
      if (pool.ended[i] < this.from || pool.started[i] >= this.to || !pool.ran(i)) continue;
      const x = Math.max(0, this.x(pool.started[i])), row = pool.worker[i] - 1;
      const length = Math.min(width, this.x(pool.ended[i])) - x, y = LANES_TOP + row * lane;
      if (length < 2) {
        const cell = row * width + Math.floor(x);
        if (length * 2 >= cover[cell]) kinds[cell] = pool.kind[i];
        cover[cell] += length + 1e-9;
        continue;
      }
      const name = pool.kinds[pool.kind[i]];
      pen.fillStyle = pool.colors[pool.kind[i]];
      pen.fillRect(x + 0.5, y + 1, length - 1, height);
      pen.fillStyle = "#fff";
      if (lane > 15 && length > name.length * 7 + 8) pen.fillText(name, x + 5, y + lane / 2);
    }
    cover.forEach((share, cell) => {
      if (!share) return;
      pen.globalAlpha = Math.min(1, 0.75 + share / 4);
      pen.fillStyle = pool.colors[kinds[cell]];
      const y = LANES_TOP + Math.floor(cell / width) * lane;
      pen.fillRect(cell % width, y + 1, 2, height);
    });
    pen.globalAlpha = 1;
  }

  // 框出它排队的那段时间，其余的变淡。
  drawChosen(pen, ink) {
    const { pool, chosen: i } = this;
    const clamp = (time) => Math.min(Math.max(this.x(time), -9), this.width + 9);
    const [joined, began, ended] = [pool.queued[i], pool.started[i], pool.ended[i]].map(clamp);
    const height = this.bottom - DEPTH_TOP;
    ink("paper");
    pen.globalAlpha = 0.4;
    pen.fillRect(0, DEPTH_TOP, joined, height);
    pen.fillRect(Math.max(began, ended) + 2, DEPTH_TOP, this.width + 9, height);
    pen.globalAlpha = 1;
    ink("ink");
    pen.setLineDash([4, 3]);
    pen.strokeRect(joined, DEPTH_TOP, began - joined, height - 1);
    pen.setLineDash([]);
    const label = `${pool.kinds[pool.kind[i]]} 等了 ${duration(pool.started[i] - pool.queued[i])}`;
    const room = this.width - pen.measureText(label).width;
    if (began >= 0 && joined <= this.width)
      pen.fillText(label, Math.min(Math.max(joined, 0), room), DEPTH_TOP / 2 - 1);
    if (!pool.ran(i)) return;
    const y = LANES_TOP + (pool.worker[i] - 1) * this.lane;
    const box = [began - 1, y, Math.max(ended - began, 4) + 2, this.lane - 1];
    pen.fillStyle = pool.colors[pool.kind[i]];
    if (ended - began < 4) pen.fillRect(...box);
    pen.lineWidth = 2;
    pen.strokeRect(...box);
  }

  // 点在泳道上，是那里的请求；点在上面，是那一刻排在最前面的请求。
  requestAt(x, y) {
    const { pool } = this, time = this.time(x), slack = this.time(4) - this.from;
    const worker = Math.floor((y - LANES_TOP) / this.lane) + 1;
    let best = -1, nearest = slack;
    for (let i = 0; i < pool.count && pool.queued[i] <= time + slack; i++) {
      if (y >= LANES_TOP && (pool.worker[i] !== worker || !pool.ran(i))) continue;
      const [from, to] = y < LANES_TOP ? [pool.queued, pool.started] : [pool.started, pool.ended];
      const distance = Math.max(from[i] - time, time - to[i], 0);
      if (distance < nearest) [best, nearest] = [i, distance];
    }
    return best;
  }
}

// 请求 i 提交时正在执行的、已经在排队的，以及比它晚来却先开始的。
function aheadOf(pool, i) {
  const running = [], waiting = [], overtaking = [], moment = pool.queued[i];
  for (let j = 0; j < i; j++) {
    if (pool.started[j] > moment) waiting.push(j);
    else if (pool.ended[j] > moment) running.push(j);
  }
  for (let j = i + 1; j < pool.count && pool.queued[j] < pool.started[i]; j++)
    if (pool.ran(j) && pool.started[j] < pool.started[i]) overtaking.push(j);
  return [["提交时占着线程的", running], ["提交时已经在排队的", waiting],
          ["后来却先开始的", overtaking]];
}

class Timeline {
  constructor(root, pool) {
    root.prepend(document.getElementById("timeline").content.cloneNode(true));
    Object.assign(this, { root, pool, chart: new Chart(root.querySelector("canvas"), pool) });
    const shown = pool.order.filter((kind) => kind in pool.worst);
    root.querySelector(".legend").append(...shown.map((kind) =>
      this.button(pool.worst[kind], pool.kinds[kind])));
    for (const button of root.querySelectorAll("[data-zoom]"))
      button.onclick = () => this.chart.zoom(Number(button.dataset.zoom));
    this.listen(this.chart);
    new ResizeObserver(() => this.chart.show(this.chart.from, this.chart.to - this.chart.from))
      .observe(root);

    // 一开始选中最冤的：等得久，自己却用不了多久。
    const wait = (i) => pool.started[i] - pool.queued[i];
    const grievance = (i) => wait(i) ** 2 / (pool.ended[i] - pool.queued[i] + 1);
    const [first] = shown.map((k) => pool.worst[k]).sort((a, b) => grievance(b) - grievance(a));
    if (wait(first) >= 1e6) this.choose(first);
  }

  listen(chart) {
    const { canvas } = chart, xOf = (event) => event.offsetX - LEFT;
    const pan = (pixels) => chart.show(chart.time(pixels), chart.to - chart.from);
    let pressedAt, lastX;
    canvas.onpointerdown = (event) => (pressedAt = lastX = event.clientX);
    canvas.onpointermove = (event) => {
      if (event.buttons && lastX !== undefined) pan(lastX - event.clientX);
      lastX = event.clientX;
    };
    canvas.onclick = (event) => {
      const isDrag = Math.abs(event.clientX - pressedAt) > 4;
      if (!isDrag) this.choose(chart.requestAt(xOf(event), event.offsetY));
    };
    canvas.ondblclick = (event) => chart.zoom(0.25, xOf(event));
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      chart.zoom(event.deltaY < 0 ? 0.8 : 1.25, xOf(event));
    };
    canvas.onkeydown = ({ key }) => pan({ ArrowLeft: -80, ArrowRight: 80 }[key] ?? 0);
  }

  button(i, label) {
    const { pool } = this, swatch = element("i"), button = element("button", swatch, label);
    swatch.style.background = pool.colors[pool.kind[i]];
    button.onclick = () => {
      const life = pool.ended[i] - pool.queued[i];
      this.chart.show(pool.queued[i] - life, 3 * life);
      this.choose(i);
    };
    return button;
  }

  title(i) { return `${this.pool.kinds[this.pool.kind[i]]} ${this.pool.text(i)}`.trim(); }

  outcome(i) {
    const { pool } = this, run = duration(pool.ended[i] - pool.started[i]);
    return [`执行了 ${run}`, "被取消了", `执行了 ${run}，还没做完`, "还没轮到"][pool.state[i]];
  }

  group([heading, members]) {
    const { pool } = this, counts = new Map();
    for (const j of members) counts.set(pool.kind[j], (counts.get(pool.kind[j]) ?? 0) + 1);
    const tally = [...counts].map(([kind, count]) => `${count} 个 ${pool.kinds[kind]}`).join("、");
    const items = members.slice(0, 6).map((j) =>
      element("li", this.button(j, `${this.title(j)}，${this.outcome(j)}`)));
    if (members.length > 6) items.push(element("li", `……还有 ${members.length - 6} 个`));
    return element("section", element("h3", `${heading}：${tally}`), element("ul", ...items));
  }

  choose(i) {
    const { pool, chart } = this, panel = this.root.querySelector(".chosen");
    chart.chosen = i;
    chart.show(chart.from, chart.to - chart.from);
    if (i < 0) return panel.replaceChildren();
    const groups = aheadOf(pool, i).filter(([, members]) => members.length);
    const story = `　在 ${(pool.queued[i] / 1e9).toFixed(3)} 秒提交，` +
      `排队 ${duration(pool.started[i] - pool.queued[i])}，${this.outcome(i)}。`;
    panel.replaceChildren(
      element("p", element("b", this.title(i)), story, groups.length ? "" : "它前面没有别的请求。"),
      element("div", ...groups.map((group) => this.group(group))));
  }
}

for (const process of document.querySelectorAll(".process")) {
  const root = process.querySelector(".timeline");
  let loading;
  process.ontoggle = () => {
    if (process.open) loading ??= unpack(root).then((pool) => new Timeline(root, pool));
  };
  process.ontoggle();
}
