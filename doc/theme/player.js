// 播放器：一步一步地放一次录下来的执行。数据由 doc/book/player/ 录制，数据文件会调用 mountPlayer。
"use strict";
{
  const { element } = PlayerBoard;
  const STEP_MILLISECONDS = 1300;
  const NOTE_MILLISECONDS = 4500;
  const CONTEXT_LINES = 2;
  const LEGEND = [
    ["★", "关键的一步"], ["≠", "从这里起，和正确的代码不同"], ["进度条", "一行是一个线程"],
    ["12.1", "make break 略去不讲的步骤；整数的序号两边一致"],
  ];

  function button(classes, onclick, ...children) {
    return Object.assign(element("button", classes, ...children), { type: "button", onclick });
  }

  const markOf = (frame) => (frame.is_fork ? "fork" : frame.note ? "key" : "");

  function drawSource(run, { file, line, calls }) {
    if (line === undefined) return [element("p", "hint", "点“下一步”或“播放”，也可以用 ← → 键。")];
    if (!file) return [element("p", "hint", "这一步没有对应的源码。")];
    const first = Math.max(line - CONTEXT_LINES, 1);
    const lines = run.sources[file].slice(first - 1, line + CONTEXT_LINES);
    const indent = Math.min(...lines.filter(Boolean).map((text) => text.search(/\S/)));
    const rows = lines.map((text, i) => element("span", first + i === line && "here",
      element("i", "", first + i), text.slice(indent)));
    const origin = { build: "（故意写错的）", tests: "（场景）" }[file.split("/")[0]] ?? "";
    const chain = element("span", "calls", calls.join(" › "));
    return [element("small", "", file.split("/").at(-1) + origin, chain),
      element("pre", "", ...rows)];
  }

  function drawBug({ bug, patch, why }, linked) {
    const tags = { "+": "ins", "-": "del" };
    const rows = patch.map(([number, sign, text]) => {
      const row = element(tags[sign] ?? "span", "row", sign + text);
      row.dataset.new = number;
      return row;
    });
    return [element("small", "", `故意写错的地方（BUG=${bug}）`), element("pre", "patch", ...rows),
      element("p", "", ...linked(why))];
  }

  function drawLegend(runs) {
    const entries = [...PlayerBoard.symbols(runs), ...LEGEND].map(([symbol, meaning]) =>
      element("li", "", element("b", "", symbol), meaning));
    return element("details", "legend", element("summary", "", "图例"),
      element("ul", "", ...entries));
  }

  // 焦点不在别的控件上时，方向键归屏幕上看得见大半的那个播放器。
  function ownsArrows(figure, target) {
    const { top, bottom, height } = figure.getBoundingClientRect();
    const visible = Math.min(bottom, innerHeight) - Math.max(top, 0);
    const isTaken = target.closest("input:not(.player *), textarea, select, pre");
    return !isTaken && visible > Math.min(height, innerHeight) / 2;
  }

  window.mountPlayer = (figure, runs) => {
    let run, at, timer;
    // 每次执行各记着自己放到了哪里。写错的版本，第一次从分歧的那一步看起。
    let places = runs.map(({ frames }) => Math.max(frames.findIndex((frame) => frame.is_fork), 0));
    const [summary, ticks, caption, notes, board, source, bug] =
      ["summary", "ticks", "caption", "notes", "board", "source", "bug"]
        .map((name) => element("div", name));
    const tabs = runs.map((each) => button(each.bug && "wrong", () => choose(each), each.title));
    const back = button("back", () => go(at - 1), "←", element("span", "wide", " 上一步"));
    const forward = button("forward", () => go(at + 1), "下一步 →");
    const jump = button("jump", () => go(nextKey()), "★ 下一处");
    const play = button("play", () => (timer ? pause() : start()));
    const count = element("span", "count");
    const slider = Object.assign(element("input", ""),
      { type: "range", ariaLabel: "进度", autocomplete: "off" });
    const end = () => run.frames.length - 1; // 最后一帧是结局。
    const nextKey = () => run.frames.findIndex((frame, i) => i === end() || (i > at && frame.note));
    const memory = `${location.pathname}#${figure.id}`;

    // 把文字里的“第 21 步”换成跳到那一步的链接。
    function linked(text) {
      const follow = (label) => {
        go(run.frames.findIndex((frame) => frame.label === label));
        board.scrollIntoView({ block: "nearest" });
      };
      return text.split(/第 (\d+) 步/).map((part, i) =>
        i % 2 ? button("step", () => follow(part), `第 ${part} 步`) : part);
    }

    function tell(frame) {
      const who = frame.thread === undefined || frame.ring ? ""
        : element("b", `t${frame.thread}`, run.threads[frame.thread]);
      caption.replaceChildren(element("span", "", who, frame.caption ?? run.ending[0]));
      for (const note of notes.children) note.ariaHidden = note.frame !== (frame.note && frame);
      const details = run.bug ? [...run.ending.slice(1), "原因见下面的解释。"]
        : ["再点上面带 ✗ 的版本，看看写错了会怎样。"];
      source.replaceChildren(...(at < end() ? drawSource(run, frame)
        : details.map((line) => element("p", "", ...linked(line)))));
    }

    function show(step) {
      at = slider.value = places[runs.indexOf(run)] = Math.max(0, Math.min(step, end()));
      const [frame, isOver] = [run.frames[at], at === end()];
      figure.dataset.outcome = isOver ? (run.bug ? "failed" : "passed") : "";
      PlayerBoard.draw(board, run, frame, run.frames[Math.max(at - 1, 0)]);
      tell(frame);
      [...ticks.children].forEach((tick, i) => (tick.dataset.when = Math.sign(i - at)));
      const last = parseInt(run.frames.at(-2).label);
      count.textContent = slider.ariaValueText = isOver ? "结局" : `${frame.label ?? 0} / ${last}`;
      back.ariaDisabled = at === 0;
      forward.ariaDisabled = jump.ariaDisabled = isOver;
      sessionStorage.setItem(memory, JSON.stringify([runs.indexOf(run), places]));
    }

    function pause() {
      timer = clearTimeout(timer);
      play.textContent = "播放";
    }

    function start() {
      show(at === end() ? 0 : at + 1);
      if (at === end()) return pause();
      timer = setTimeout(start, run.frames[at].note ? NOTE_MILLISECONDS : STEP_MILLISECONDS);
      play.textContent = "暂停";
    }

    function go(step) {
      pause();
      show(step);
    }

    function choose(chosen) {
      const isNewScene = run && run.summary !== chosen.summary;
      run = chosen;
      tabs.forEach((tab, i) => (tab.ariaPressed = runs[i] === run));
      summary.replaceChildren(isNewScene ? element("mark", "", "换了场景") : "场景",
        `：${run.summary}。`);
      // 所有的说明叠在同一格里，这一格的高度就不随步数变。
      notes.replaceChildren(element("p", "idle", "走到带 ★ 的步骤，这里会说明原因。"),
        ...run.frames.filter(markOf).map((frame) =>
          Object.assign(element("p", markOf(frame), ...linked(frame.note)), { frame })));
      bug.replaceChildren(...(run.bug ? drawBug(run, linked) : []));
      ticks.style.setProperty("--lanes", run.threads.length);
      ticks.replaceChildren(...run.frames.map((frame) =>
        element("i", [frame.thread === undefined ? "edge" : `t${frame.thread}`, markOf(frame)])));
      slider.max = end();
      board.replaceChildren();
      go(places[runs.indexOf(run)]);
    }

    slider.oninput = () => go(slider.valueAsNumber);
    addEventListener("keydown", (event) => {
      const ends = figure.contains(event.target) ? { Home: 0, End: end() } : {};
      const step = { ArrowLeft: at - 1, ArrowRight: at + 1, ...ends }[event.key];
      const isMine = event.key in ends || ownsArrows(figure, event.target);
      const isChord = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (step === undefined || isChord || !isMine) return;
      event.preventDefault();
      go(step);
    });
    caption.ariaLive = notes.ariaLive = "polite";
    back.ariaLabel = "上一步";
    jump.title = "跳到下一个关键的步骤";
    Object.assign(figure, { tabIndex: 0, ariaLabel: "执行播放器" });
    figure.append(element("div", "tabs", ...tabs), summary, board, caption, notes, source,
      element("div", "track", ticks, slider),
      element("div", "controls", play, count, jump, back, forward), drawLegend(runs), bug);

    // 后退或刷新之后，回到离开时的那一步。
    const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
    const [tab, saved] = (isReturn && JSON.parse(sessionStorage.getItem(memory))) || [0, places];
    places = places.map((place, i) => saved[i] ?? place);
    choose(runs[tab] ?? runs[0]);
  };
}
