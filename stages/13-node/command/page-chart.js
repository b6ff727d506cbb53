// 画时间线。从上到下是一个请求的一生：排队，在工作线程里执行，等循环线程调用回调。

const [LEFT, LABEL_HEIGHT, GAP, AXIS_HEIGHT] = [56, 18, 8, 24];
const MIN_SPAN = 1e4;
const MIN_BAR = 4; // 窄过这么多像素的请求不单独画，合起来用深浅表示。
const FAINTEST = 0.12; // 再闲，有过请求的地方也要看得见。

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sorted = (times) => Float64Array.from(times).sort();

class Chart {
  constructor(canvas, pool) {
    Object.assign(this, { canvas, pool, from: 0, to: pool.end, chosen: -1 });
    this.lane = clamp(Math.floor(400 / pool.nthreads), 2, 26);
    const below = (strip, height) => ({ top: strip.top + strip.height + GAP, height });
    this.queue = { top: LABEL_HEIGHT, height: 56 };
    this.lanes = below(this.queue, this.lane * pool.nthreads);
    this.results = below(this.lanes, 36);
    this.loop = below(this.results, 24);
    this.strips = [this.queue, this.lanes];
    if (pool.loop.length > 0) this.strips.push(this.results, this.loop); // 旧版的记录里没有。
    this.bottom = this.strips.at(-1).top + this.strips.at(-1).height;
    canvas.style.height = `${this.bottom + AXIS_HEIGHT}px`;

    Object.assign(this.queue, { joins: pool.queued, leaves: sorted(pool.started) });
    Object.assign(this.results, { joins: sorted(pool.ended), leaves: sorted(pool.collected) });
  }

  get width() { return this.canvas.clientWidth - LEFT; }
  get span() { return this.to - this.from; }
  time(x) { return this.from + (x / this.width) * this.span; }

  redraw() { this.frame ??= requestAnimationFrame(() => this.draw()); }

  // 显示 span 这么长的一段，让 time 落在宽度的 share 处。
  show(time, span, share = 0.5) {
    span = clamp(span, MIN_SPAN, this.pool.end);
    this.from = clamp(time - span * share, 0, this.pool.end - span);
    this.to = this.from + span;
    this.redraw();
  }

  pan(pixels) { this.show(this.time(pixels), this.span, 0); }
  zoomAt(factor, x) { this.show(this.time(x), this.span * factor, x / this.width); }

  // 对着选中的请求缩放。它的一生放不下了，就对着它执行的那一段。
  zoom(factor) {
    const { pool, chosen: i } = this, span = this.span * factor;
    if (i < 0) this.zoomAt(factor, this.width / 2);
    else if (pool.life(i) <= span) this.show(pool.queued[i] + pool.life(i) / 2, span);
    else this.show(pool.started[i] + pool.run(i) / 2, span);
  }

  requestAt(x, y) {
    const { pool, queue, lanes } = this, time = this.time(x), slack = this.time(4) - this.from;
    const inPhase = (from, to) => pool.nearest(time, from, to, () => true, slack);
    if (y < queue.top + queue.height) return inPhase(pool.queued, pool.started);
    if (y > lanes.top + lanes.height) return inPhase(pool.ended, pool.collected);
    return pool.nearestOn(Math.max(1, Math.ceil((y - lanes.top) / this.lane)), time, slack);
  }

  draw() {
    this.frame = null;
    if (this.width <= 0) return;
    const painter = new Painter(this);
    painter.frame();
    painter.axis();
    painter.depth(this.queue, "排队");
    if (this.strips.includes(this.loop)) {
      painter.depth(this.results, "等回调");
      painter.loop();
    }
    painter.clip();
    painter.gaps();
    painter.lanes();
    if (this.chosen >= 0) painter.chosen(this.chosen);
  }
}

// 画一帧。横坐标从左边的文字之后算起。
class Painter {
  constructor(chart) {
    const { canvas, pool, width, from, to } = chart;
    Object.assign(this, { chart, pool, width, from, to, style: getComputedStyle(canvas) });
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.pen = canvas.getContext("2d");
    this.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, LEFT * devicePixelRatio, 0);
    this.pen.font = `12px ${this.style.fontFamily}`;
    this.pen.textBaseline = "middle";
  }

  x(time) { return clamp((time - this.from) / (this.to - this.from), 0, 1) * this.width; }

  paint(color, alpha = 1) {
    this.pen.fillStyle = this.pen.strokeStyle = color;
    this.pen.globalAlpha = alpha;
  }

  ink(name, alpha) { this.paint(this.style.getPropertyValue(`--${name}`), alpha); }

  label(text, y) {
    this.ink("faint");
    this.pen.fillText(text, -LEFT, y, LEFT - 4);
  }

  clip() {
    this.pen.rect(0, 0, this.width, this.chart.bottom);
    this.pen.clip();
  }

  frame() {
    const { strips, lanes, lane } = this.chart;
    this.ink("panel");
    for (const { top, height } of strips) this.pen.fillRect(0, top, this.width, height);
    for (let n = 0; n < this.pool.nthreads; n += Math.ceil(15 / lane))
      this.label(`线程 ${n + 1}`, lanes.top + (n + 0.5) * lane);
  }

  axis() {
    const { pen, width, from, to } = this, { bottom } = this.chart;
    const spacing = 90 + 8 * Math.log10(1 + to / 1e9); // 运行得久，数字就长。
    const rough = ((to - from) * spacing) / width, power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((times) => times * power >= rough);
    const digits = Math.max(0, 9 - Math.floor(Math.log10(step)));
    this.ink("faint");
    for (let time = Math.ceil(from / step) * step; time < to; time += step) {
      const text = `${(time / 1e9).toFixed(digits)} 秒`, x = this.x(time);
      pen.fillRect(x, bottom, 1, 6);
      if (x + pen.measureText(text).width < width) pen.fillText(text, x, bottom + 15);
    }
  }

  // 有多少请求在等。每个像素画它那段时间里的最大值，再短的尖峰也看得见。
  depth({ top, height, joins, leaves }, name) {
    const depths = [];
    for (let x = -1, joined = 0, gone = 0; x < this.width; x++) {
      const until = this.from + ((x + 1) / this.width) * (this.to - this.from);
      let most = joined - gone;
      for (; joins[joined] < until; joined++) {
        while (gone <= joined && leaves[gone] <= joins[joined]) gone++;
        most = Math.max(most, joined + 1 - gone);
      }
      while (gone < joined && leaves[gone] < until) gone++;
      if (x >= 0) depths.push(most);
    }
    const peak = Math.max(...depths), unit = height / Math.max(peak, 8);
    this.label(name, top + height / 2 - 8);
    this.label(`最多 ${peak}`, top + height / 2 + 8);
    this.ink("faint", 0.5);
    depths.forEach((depth, x) => this.pen.fillRect(x, top + height, 1, -depth * unit));
  }

  loop() {
    const { top, height } = this.chart.loop, busy = new Float32Array(this.width);
    for (const [begin, end, share] of this.pool.loop)
      cover(busy, this.x(begin), this.x(end), share);
    this.label("循环线程", top + height / 2);
    const color = this.style.getPropertyValue("--ink");
    busy.forEach((share, x) => {
      this.paint(color, 0.8 * share);
      this.pen.fillRect(x, top, 1, height);
    });
  }

  // 没有细节的时段画上条纹，免得被当成空闲。
  gaps() {
    const { pen } = this, top = LABEL_HEIGHT, height = this.chart.bottom - top;
    const edges = [0, ...this.pool.spans.flat(), this.pool.end].map((time) => this.x(time));
    for (let n = 0; n < edges.length; n += 2) {
      const left = edges[n], length = edges[n + 1] - left;
      if (length < 1) continue;
      this.ink("paper");
      pen.fillRect(left, top, length, height);
      this.ink("rule");
      for (let y = top; y < top + height; y += 6) pen.fillRect(left, y, length, 1);
      this.ink("faint");
      if (length > 70) pen.fillText("没有细节", left + length / 2 - 24, top + 27);
    }
  }

  lanes() {
    const { pool, pen, width } = this, { lane, lanes } = this.chart;
    const height = lane > 6 ? lane - 2 : lane, rows = [];
    for (let i = 0; i < pool.count && pool.queued[i] < this.to; i++) {
      if (!pool.ran(i) || pool.ended[i] < this.from || pool.started[i] >= this.to) continue;
      const left = this.x(pool.started[i]), right = this.x(pool.ended[i]);
      const row = pool.worker[i] - 1, y = lanes.top + row * lane + 1;
      if (right - left < MIN_BAR) {
        rows[row] ??= { y, busy: new Float32Array(width), kinds: new Uint16Array(width) };
        const { busy, kinds } = rows[row];
        cover(busy, left, right, 1, (x) => (kinds[x] = pool.kind[i]));
        continue;
      }
      this.paint(pool.color(i));
      pen.fillRect(left + 0.5, y, right - left - 1, height);
      this.paint("#fff");
      if (lane > 15 && right - left > pool.name(i).length * 7 + 8)
        pen.fillText(pool.name(i), left + 5, y + height / 2);
    }
    rows.forEach(({ y, busy, kinds }) => busy.forEach((share, x) => {
      if (share === 0) return;
      this.paint(pool.colors[kinds[x]], Math.min(1, FAINTEST + share));
      pen.fillRect(x, y, 1, height);
    }));
  }

  // 虚线框出它的两段等待，实线框出执行。
  chosen(i) {
    const { pool, pen, width } = this, { queue, lanes, lane, results, bottom } = this.chart;
    if (pool.collected[i] < this.from || pool.queued[i] > this.to) return;
    const [joined, began, ended, called] =
      [pool.queued, pool.started, pool.ended, pool.collected].map((times) => this.x(times[i]));
    this.ink("ink");
    const text = `${pool.name(i)} 共 ${duration(pool.life(i))}`;
    pen.fillText(text, Math.min(joined, width - pen.measureText(text).width), queue.top / 2 - 1);
    pen.setLineDash([4, 3]);
    pen.strokeRect(joined, queue.top, began - joined, lanes.top + lanes.height - queue.top);
    pen.strokeRect(ended, results.top, called - ended, bottom - results.top - 1);
    pen.setLineDash([]);
    if (!pool.ran(i)) return;

    const y = lanes.top + (pool.worker[i] - 1) * lane;
    const box = [began - 1, y, Math.max(ended - began, MIN_BAR) + 2, lane];
    this.paint(pool.color(i));
    if (ended - began < MIN_BAR) pen.fillRect(...box);
    this.ink("ink");
    pen.lineWidth = 2;
    pen.strokeRect(...box);
  }
}

// 从 left 到 right 有 share 那么忙，摊到各个像素上。它在哪个像素里占了大头，就告诉 onMost。
function cover(busy, left, right, share, onMost) {
  for (let x = Math.floor(left); x < right; x++) {
    const part = (Math.min(right, x + 1) - Math.max(left, x)) * share;
    if (part >= busy[x]) onMost?.(x);
    busy[x] += part;
  }
}
