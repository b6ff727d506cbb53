// 播放器的一帧画面：线程、队列、锁和计数器，或者第 1 章的环。before 是上一帧，不同的地方要突出。
"use strict";
const PlayerBoard = (() => {
  const { element } = PlayerParts;
  const QUEUES = {
    wq: "任务队列", slow_io_pending_wq: "慢队列", "loop.wq": "完成队列",
    "loop.signal_queue": "信号队列",
  };
  const NODES = { 标记: "marker", 退出消息: "exit", "（环断了）": "broken" };

  function shape(tag, attributes, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  const changed = (now, before) =>
    JSON.stringify(now) === JSON.stringify(before) ? "" : "changed";

  // 换了位置会滑过去的东西。
  function movable(key, classes, text) {
    const node = element("span", classes, text);
    node.dataset.moves = key;
    return node;
  }

  function tokens(names, before) {
    const kindOf = (name) => NODES[name] ?? (/^S\d/.test(name) && "slow");
    return names.map((name) =>
      movable(name, ["token", kindOf(name), !before.includes(name) && "changed"], name));
  }

  function drawQueue(name, nodes, before) {
    const head = element("span", ["head", changed(nodes, before)],
      QUEUES[name] ?? "队列", element("small", "", name));
    return element("div", "queue", head, ...tokens(nodes, before));
  }

  function locksOf(holder, frame, before) {
    return Object.keys(frame.locks).filter((name) => frame.locks[name] === holder).map((name) =>
      movable(name, ["lock", changed(holder, before.locks[name])], name.replace("loop.", "")));
  }

  function drawThread(name, i, frame, before) {
    const { state, text, hand, aside } = frame.threads[i];
    const was = before.threads[i];
    const isNews = state !== "running" && text !== "可以运行" && changed(text, was.text);
    const asides = aside.map((words) =>
      element("span", ["aside", changed(aside, was.aside)], words));
    return element("div", ["thread", `t${i}`, state, frame.thread === i && "current"],
      element("b", "", name),
      element("span", "state", element("span", isNews, text)),
      element("div", "hand", ...locksOf(i, frame, before), ...tokens(hand, was.hand), ...asides));
  }

  function drawCounter(name, value, before, limit) {
    return element("span", ["counter", changed(value, before)],
      name, element("b", "", value), limit === undefined ? "" : ` / 上限 ${limit}`);
  }

  function drawPool(run, frame, before) {
    const threads = run.threads.map((name, i) => drawThread(name, i, frame, before));
    const queues = Object.entries(frame.queues)
      .map(([name, nodes]) => drawQueue(name, nodes, before.queues[name]));
    const free = element("div", "free", "没人拿的锁", ...locksOf(null, frame, before));
    const counters = Object.entries(frame.counters)
      .map(([name, value]) => drawCounter(name, value, before.counters[name], run.limits[name]));
    return [element("div", "threads", ...threads), ...queues,
      Object.keys(frame.locks).length ? free : "", element("div", "counters", ...counters)];
  }

  // 节点排成一行，位置不动；next 从上面绕，prev 从下面绕。
  function drawRing(frame, before) {
    const names = Object.keys(frame.ring);
    const x = (name) => 36 + 67 * names.indexOf(name);
    const middle = 108;

    function pointer(from, field, side) {
      const to = frame.ring[from][field];
      if (!to) return "";
      const toward = Math.sign(x(to) - x(from)) || 1;
      const [start, end] = [x(from) + 15 * toward, x(to) - (from === to ? 15 : 4) * toward];
      const y = middle + 18 * side;
      const peak = y + side * (34 + Math.abs(x(to) - x(from)) * 0.28);
      const arc = `M${start} ${y}C${start} ${peak} ${end} ${peak} ${end} ${y + 6 * side}`;
      return shape("g", { class: `pointer ${field} ${changed(to, before.ring[from][field])}` },
        shape("circle", { cx: start, cy: y, r: 2.5 }),
        shape("path", { class: "arc", d: arc }),
        shape("path", { d: `M${end} ${y}l-4 ${8 * side}h8z` }));
    }

    // 从表头顺着 next 走得到的才在队列里，其余的画成虚线。Set 的遍历会走到新加的成员。
    const heads = ["wq", "batch"];
    const queued = new Set(heads);
    for (const name of queued) queued.add(frame.ring[name].next ?? name);
    const kindOf = (name) => (heads.includes(name) ? "head" : queued.has(name) ? "" : "loose");
    const boxes = names.map((name) => shape("g", { class: `box ${kindOf(name)}` },
      shape("rect", { x: x(name) - 26, y: middle - 18, width: 52, height: 36 }),
      shape("text", { x: x(name), y: middle + 5 }, name)));
    const pointers = names.flatMap((name) => [pointer(name, "next", -1), pointer(name, "prev", 1)]);
    return [shape("svg",
      { class: "ring", viewBox: "0 0 340 216", role: "img", "aria-label": "各个节点的指针" },
      shape("text", { class: "next", x: 0, y: 12 }, "上：next"),
      shape("text", { class: "prev", x: 0, y: 210 }, "下：prev"),
      shape("text", { class: "bold", x: 340, y: 210 }, "粗线：这一步改写的"),
      ...boxes, ...pointers)];
  }

  // 重画 board；换了位置的节点和锁从原处滑过去。
  function draw(board, run, frame, before) {
    const places = () => new Map([...board.querySelectorAll("[data-moves]")]
      .map((node) => [node.dataset.moves, { node, box: node.getBoundingClientRect() }]));
    const old = places();
    board.replaceChildren(...(frame.ring ? drawRing(frame, before) : drawPool(run, frame, before)));
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const [name, { node, box }] of places()) {
      const from = old.get(name)?.box ?? box;
      node.animate({ translate: [`${from.x - box.x}px ${from.y - box.y}px`, "0 0"] },
        { duration: 350, easing: "ease-out" });
    }
  }

  // 画面上的记号，只列这些帧里出现过的：[样子, 意思]。
  function symbols(allFrames) {
    const frames = allFrames.filter((frame) => !frame.ring);
    const nodes = frames.flatMap((frame) => Object.values(frame.queues).flat());
    const locks = frames.flatMap((frame) => Object.keys(frame.locks));
    const meanings = { A: "任务", S1: "慢任务", 标记: "替慢队列排队", 退出消息: "不是任务" };
    if (!frames.length) return [];
    return [
      [element("span", "changed", "黄底"), "这一步改动的"],
      ["● ○ ☾ …", "正在运行，可以运行，睡着，在等"],
      ...locks.slice(0, 1).map((name) => [element("span", "lock", name), "在谁的框里，就是谁拿着"]),
      ...Object.entries(meanings).filter(([name]) => nodes.includes(name))
        .map(([name, meaning]) => [tokens([name], [name])[0], meaning]),
    ];
  }

  return { draw, symbols };
})();
