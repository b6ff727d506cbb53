// 播放器：一步一步地放一次录下来的执行。数据由 diagrams/player/ 录制，数据文件会调用 mountPlayer。
"use strict";
{
  const QUEUES = { wq: "任务队列", slow_io_pending_wq: "慢队列", "loop.wq": "完成队列" };
  const NODES = { 标记: "marker", 退出消息: "exit", "（环断了）": "broken" };
  const STEP_MILLISECONDS = 1300;
  const CONTEXT_LINES = 2;

  // 文字一律经由这两个函数加入，不会被当成 HTML。
  function element(tag, classes, ...children) {
    const node = document.createElement(tag);
    node.className = [classes].flat().filter(Boolean).join(" ");
    node.append(...children);
    return node;
  }

  function shape(tag, attributes, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  function button(classes, onclick, ...children) {
    return Object.assign(element("button", classes, ...children), { type: "button", onclick });
  }

  const changed = (now, before) => (JSON.stringify(now) === JSON.stringify(before) ? "" : "changed");

  // ---- 一帧画面。before 是上一帧，和它不同的地方要突出。 ----

  function token(name, isNew) {
    const node = element("span", ["token", NODES[name] ?? (/^S\d/.test(name) && "slow"), isNew && "changed"], name);
    node.dataset.moves = name;
    return node;
  }

  function drawQueue(name, nodes, before) {
    const head = element("span", ["head", changed(nodes, before)], QUEUES[name] ?? "队列", element("small", "", name));
    const boxes = nodes.flatMap((node) => [element("i", "link"), token(node, !before.includes(node))]);
    return element("div", "queue", head, ...boxes, element("small", "tail", nodes.length ? "↩ 表头" : "空"));
  }

  function lock(name, frame, before) {
    const node = element("span", ["lock", changed(frame.locks[name], before.locks[name])], name.replace("loop.", ""));
    node.dataset.moves = name;
    return node;
  }

  const locksOf = (holder, frame, before) =>
    Object.keys(frame.locks).filter((name) => frame.locks[name] === holder).map((name) => lock(name, frame, before));

  function drawThread(name, i, frame, before) {
    const { state, text, hand } = frame.threads[i];
    const was = before.threads[i];
    return element("div", ["thread", `t${i}`, state, frame.thread === i && "current"],
      element("b", "", name),
      element("span", "state", element("span", state !== "running" && text !== "可以运行" && changed(text, was.text), text)),
      element("div", "hand", ...locksOf(i, frame, before), ...hand.map((node) => token(node, !was.hand.includes(node)))));
  }

  function drawPool(run, frame, before) {
    const counters = Object.entries(frame.counters).map(([name, value]) =>
      element("span", ["counter", changed(value, before.counters[name])], name, element("b", "", value)));
    return [
      element("div", "threads", ...run.threads.map((name, i) => drawThread(name, i, frame, before))),
      ...Object.entries(frame.queues).map(([name, nodes]) => drawQueue(name, nodes, before.queues[name])),
      Object.keys(frame.locks).length ? element("div", "free", "没人拿的锁", ...locksOf(null, frame, before)) : "",
      element("div", "counters", ...counters),
    ];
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
      return shape("g", { class: `pointer ${field} ${changed(to, before.ring[from][field])}` },
        shape("circle", { cx: start, cy: y, r: 2.5 }),
        shape("path", { class: "arc", d: `M${start} ${y}C${start} ${peak} ${end} ${peak} ${end} ${y + 6 * side}` }),
        shape("path", { d: `M${end} ${y}l-4 ${8 * side}h8z` }));
    }

    // 从表头顺着 next 走得到的才在队列里，其余的画成虚线。Set 的遍历会走到新加的成员。
    const heads = ["wq", "batch"];
    const queued = new Set(heads);
    for (const name of queued) queued.add(frame.ring[name].next ?? name);
    const kindOf = (name) => (heads.includes(name) ? "head" : queued.has(name) ? "" : "loose");
    const boxes = names.map((name) => shape("g", { class: `box ${kindOf(name)}` },
      shape("rect", { x: x(name) - 26, y: middle - 18, width: 52, height: 36, rx: 6 }),
      shape("text", { x: x(name), y: middle + 5 }, name)));
    return [shape("svg", { class: "ring", viewBox: "0 0 340 216", role: "img", "aria-label": "各个节点的指针" },
      shape("text", { class: "next", x: 0, y: 12 }, "上：next"),
      shape("text", { class: "prev", x: 0, y: 210 }, "下：prev"),
      shape("text", { class: "legend", x: 340, y: 210 }, "粗线：这一步改写的"),
      ...boxes, ...names.flatMap((name) => [pointer(name, "next", -1), pointer(name, "prev", 1)]))];
  }

  function drawSource(run, { file, line }) {
    if (!file) return [element("p", "hint", line === undefined ? "点“下一步”或“播放”，也可以用 ← → 键。" : "这一步没有对应的源码。")];
    const first = Math.max(line - CONTEXT_LINES, 1);
    const lines = run.sources[file].slice(first - 1, line + CONTEXT_LINES);
    const indent = Math.min(...lines.filter(Boolean).map((text) => text.search(/\S/)));
    const rows = lines.map((text, i) =>
      element("span", first + i === line && "here", element("i", "", first + i), text.slice(indent)));
    const origin = { build: "（改错的版本）", tests: "（场景）" }[file.split("/")[0]] ?? "";
    return [element("small", "", file.split("/").at(-1) + origin), element("pre", "", ...rows)];
  }

  function drawBug({ bug, patch, why }) {
    const tags = { "+": "ins", "-": "del" };
    const rows = patch.map((row) => element(tags[row[5]] ?? "span", "row", row.slice(/^.{5}[-+ ] /.test(row) ? 7 : 2)));
    return [element("small", "", `故意写错的地方（BUG=${bug}）`), element("pre", "", ...rows), element("p", "", why)];
  }

  // 重画 board；换了位置的节点和锁从原处滑过去。
  function slide(board, children) {
    const places = () => new Map([...board.querySelectorAll("[data-moves]")]
      .map((node) => [node.dataset.moves, { node, box: node.getBoundingClientRect() }]));
    const old = places();
    board.replaceChildren(...children);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const [name, { node, box }] of places()) {
      const from = old.get(name)?.box ?? box;
      node.animate({ translate: [`${from.x - box.x}px ${from.y - box.y}px`, "0 0"] }, { duration: 350, easing: "ease-out" });
    }
  }

  // ---- 控制 ----

  window.mountPlayer = (figure, runs) => {
    let run, at, timer;
    const [summary, ticks, caption, board, source, bug] =
      ["summary", "ticks", "caption", "board", "source", "bug"].map((name) => element("div", name));
    const tabs = runs.map((each) => button(each.bug && "wrong", () => choose(each), each.title));
    const back = button("back", () => go(at - 1), "← 上一步");
    const forward = button("forward", () => go(at + 1), "下一步 →");
    const play = button("play", () => (timer ? pause() : start()));
    const count = element("span", "count");
    const slider = Object.assign(element("input", ""), { type: "range", ariaLabel: "进度" });
    const end = () => run.frames.length - 1; // 最后一帧是结局。

    function show(step) {
      at = slider.value = Math.max(0, Math.min(step, end()));
      const isOver = at === end();
      const frame = run.frames[at];
      const before = run.frames[Math.max(at - 1, 0)];
      const who = frame.thread === undefined || frame.ring ? "" : element("b", `t${frame.thread}`, run.threads[frame.thread]);
      figure.dataset.outcome = isOver ? (run.bug ? "failed" : "passed") : "";
      caption.replaceChildren(element("span", "", who, isOver ? run.ending[0] : frame.caption));
      slide(board, frame.ring ? drawRing(frame, before) : drawPool(run, frame, before));
      const details = run.bug ? [...run.ending.slice(1), "原因见下面的解释。"] : ["再点上面带 ✗ 的版本，看看写错了会怎样。"];
      source.replaceChildren(...(isOver ? details.map((line) => element("p", "", line)) : drawSource(run, frame)));
      [...ticks.children].forEach((tick, i) => (tick.dataset.when = Math.sign(i - at)));
      count.textContent = isOver ? "结局" : `${at} / ${end() - 1}`;
      back.ariaDisabled = at === 0;
      forward.ariaDisabled = isOver;
      if (isOver) pause();
    }

    function pause() {
      timer = clearInterval(timer);
      play.textContent = "播放";
    }

    function start() {
      show(at === end() ? 0 : at + 1);
      if (at === end()) return;
      timer = setInterval(() => show(at + 1), STEP_MILLISECONDS);
      play.textContent = "暂停";
    }

    function go(step) {
      pause();
      show(step);
    }

    function choose(chosen) {
      run = chosen;
      tabs.forEach((tab, i) => (tab.ariaPressed = runs[i] === run));
      summary.textContent = `场景：${run.summary}。`;
      bug.replaceChildren(...(run.bug ? drawBug(run) : []));
      ticks.style.setProperty("--lanes", run.threads.length);
      ticks.replaceChildren(...run.frames.map(({ thread }) => element("i", thread === undefined ? "edge" : `t${thread}`)));
      slider.max = end();
      board.replaceChildren();
      go(0);
    }

    slider.oninput = () => go(slider.valueAsNumber);
    figure.onkeydown = (event) => {
      const step = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: end() }[event.key];
      if (step === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      go(step);
    };
    caption.ariaLive = "polite";
    Object.assign(figure, { tabIndex: 0, ariaLabel: "执行播放器" });
    figure.append(element("div", "tabs", ...tabs), summary, board, caption, source,
      element("div", "track", ticks, slider), element("div", "controls", play, count, back, forward), bug);
    choose(runs[0]);
  };
}
