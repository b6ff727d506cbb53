// 把时间线、详情和鼠标、手指、键盘接在一起。

const DRAG = 4; // 挪动超过这么多像素，就不算点击。

class Timeline {
  constructor(root, pool, isTrouble) {
    root.append(document.getElementById("timeline").content.cloneNode(true));
    const part = (selector) => root.querySelector(selector);
    this.pool = pool;
    const chart = (this.chart = new Chart(part("canvas"), pool));
    this.details = new Details(part(".chosen"), pool, (i) => this.jumpTo(i));

    const slowest = pool.order.map((kind) => pool.slowest((i) => pool.kind[i] === kind))
      .filter((i) => i >= 0);
    part(".legend").append(...slowest.map((i) => this.details.link(i, pool.name(i))));
    part(".cut").hidden = !pool.isCut;
    part(".spans").hidden = pool.spans.some(([begin, end]) => begin <= 0 && end >= pool.end);
    part(".spans").append(...pool.spans.map(([begin, end]) =>
      button(() => chart.show(begin, end - begin, 0),
        `${pool.clock(begin)} 起的 ${duration(end - begin)}`)));
    for (const zoom of root.querySelectorAll("[data-zoom]"))
      zoom.onclick = () => chart.zoom(Number(zoom.dataset.zoom));

    this.listenToPointers(chart);
    chart.canvas.onkeydown = (event) => this.onKey(event);
    new ResizeObserver(() => chart.redraw()).observe(root);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => chart.redraw());
    this.open(isTrouble ? best(slowest, (i) => this.grievance(i)) : -1);
  }

  // 最冤的是等得久、自己却用不了多久的；谁也没怎么等，就看谁最慢。
  grievance(i) {
    const { pool } = this, delay = pool.wait(i) + pool.back(i);
    return delay ** 2 / (pool.life(i) + 1) + pool.life(i) / 10;
  }

  // 一开始显示请求 i 所在的时段；没有这样的时段，就显示最近的。
  open(i) {
    const { spans, started, end: last } = this.pool;
    const around = spans.find(([begin, end]) => begin <= started[i] && started[i] <= end);
    const [begin, end] = around ?? spans.at(-1) ?? [0, last];
    this.chart.show(begin, end - begin, 0);
    this.choose(i);
  }

  choose(i) {
    this.chart.chosen = i;
    this.chart.redraw();
    this.details.show(i);
  }

  jumpTo(i) {
    const life = this.pool.life(i);
    this.chart.show(this.pool.queued[i] + life / 2, 3 * life);
    this.choose(i);
  }

  listenToPointers(chart) {
    const { canvas } = chart, fingers = new Map();
    const xOf = (event) => event.clientX - canvas.getBoundingClientRect().left - LEFT;
    let travelled = 0;
    canvas.onpointerdown = (event) => {
      travelled = fingers.size > 0 ? Infinity : 0;
      fingers.set(event.pointerId, { x: xOf(event), y: event.clientY });
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onlostpointercapture = (event) => fingers.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      const before = fingers.get(event.pointerId), now = { x: xOf(event), y: event.clientY };
      if (!before) return;
      const other = [...fingers.values()].find((finger) => finger !== before);
      const apart = (finger) => Math.hypot(finger.x - other.x, finger.y - other.y, DRAG);
      if (other) chart.zoomAt(apart(before) / apart(now), other.x);
      else chart.pan(before.x - now.x);
      travelled += Math.abs(before.x - now.x);
      fingers.set(event.pointerId, now);
    };
    canvas.onclick = (event) => {
      if (travelled <= DRAG) this.choose(chart.requestAt(xOf(event), event.offsetY));
    };
    canvas.ondblclick = (event) => chart.zoomAt(0.25, xOf(event));
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // 触控板上的双指缩放也带着 ctrlKey。
      event.preventDefault();
      chart.zoomAt(Math.exp(clamp(event.deltaY, -25, 25) / 100), xOf(event));
    };
  }

  // 用键盘选中请求 i，并让它留在画面里。
  step(i) {
    const { pool, chart } = this;
    if (i < 0 || i >= pool.count) return;
    this.choose(i);
    if (pool.ended[i] < chart.from || pool.started[i] > chart.to) chart.zoom(1);
  }

  onKey(event) {
    const { pool, chart } = this, i = chart.chosen;
    const isInView = (j) => pool.collected[j] >= chart.from && pool.queued[j] <= chart.to;
    const move = (next) => this.step(i < 0 ? pool.where(isInView)[0] ?? 0 : next());
    const sideways = (by) => (event.shiftKey ? chart.pan(80 * by) : move(() => i + by));
    const across = (by) => move(() => pool.nearestOn(pool.worker[i] + by, pool.started[i]));
    const action = {
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      ArrowUp: () => across(-1),
      ArrowDown: () => across(1),
      Enter: () => this.step(pool.slowest(isInView)),
      Escape: () => this.choose(-1),
      "+": () => chart.zoom(0.5),
      "=": () => chart.zoom(0.5),
      "-": () => chart.zoom(2),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}

// 放不下的表格要说明还能滑动，也要让键盘够得着。
const tables = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const overflows = target.scrollWidth > target.clientWidth;
    target.parentElement.classList.toggle("overflows", overflows);
    target.tabIndex = overflows ? 0 : -1;
  }
});

for (const process of document.querySelectorAll(".process")) {
  const root = process.querySelector(".timeline");
  process.ontoggle = async () => {
    if (!process.open) return;
    process.ontoggle = null;
    for (const table of process.querySelectorAll(".scroll")) tables.observe(table);
    const pool = await Requests.unpack(root.querySelector("script").textContent);
    root.timeline = new Timeline(root, pool, process.classList.contains("trouble"));
  };
  process.ontoggle();
}
