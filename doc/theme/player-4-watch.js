// 看：放录好的几次执行，正确的和写错的。数据文件会调用 mountPlayer。
"use strict";
{
  const { element, button, markOf, unlessBlocked } = PlayerParts;
  const STEP_MILLISECONDS = 1300;
  const NOTE_MILLISECONDS = 4500;
  const CONTEXT_LINES = 2;
  const LEGEND = [
    ["★", "关键的一步"], ["≠", "从这里起，和正确的代码不同"], ["进度条", "一行是一个线程"],
    ["12.1", "make break 略去不讲的步骤；整数的序号两边一致"],
    ["← → Home End 空格", "前后走，到两头，播放"],
  ];

  class Watch extends Player {
    constructor(figure, runs) {
      super(figure);
      this.runs = runs;
      this.memory = `${location.pathname}#${figure.id}`;
      this.tabs = runs.map((run) => button(run.bug && "wrong", () => this.choose(run), run.title));
      this.summary = element("div", "summary");
      this.bug = element("div", "bug");
      this.count = element("span", "count");
      this.jump = button("jump", () => this.go(this.nextKey()), "★ 下一处");
      this.jump.title = "跳到下一个关键的步骤";
      this.ownKeys[" "] = () => (this.timer ? this.pause() : this.start());
      this.play = button("play", this.ownKeys[" "]);
      this.back.append("←", element("span", "wide", " 上一步"));
      this.back.ariaLabel = "上一步";
      this.forward.append("下一步 →");
      figure.ariaLabel = "执行播放器";
      figure.append(element("div", "tabs", ...this.tabs), this.summary, this.board, this.caption,
        this.notes, this.source, this.track,
        element("div", "controls", this.play, this.count, this.jump, this.back, this.forward),
        PlayerParts.legend("图例",
          [...PlayerBoard.symbols(runs.flatMap((run) => run.frames)), ...LEGEND]),
        this.bug);
      this.resume();
    }

    // 每次执行各记着自己放到了哪里，后退或刷新之后也一样。写错的版本，第一次从分歧处看起。
    resume() {
      const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
      const saved = isReturn && unlessBlocked(() => JSON.parse(sessionStorage[this.memory]));
      const [tab, places] = saved || [0, []];
      this.places = this.runs.map(({ frames }, i) =>
        places[i] ?? frames.findIndex((frame) => frame.is_fork));
      this.choose(this.runs[tab] ?? this.runs[0]);
    }

    nextKey() {
      return this.run.frames.findIndex((frame, i) =>
        i === this.last || (i > this.at && frame.note));
    }

    // 把文字里的“第 21 步”换成跳到那一步的链接。
    linked(text) {
      const follow = (label) => {
        this.go(this.run.frames.findIndex((frame) => frame.label === label));
        this.board.scrollIntoView({ block: "nearest" });
      };
      return text.split(/第 (\d+) 步/).map((part, i) =>
        i % 2 ? button("step", () => follow(part), `第 ${part} 步`) : part);
    }

    choose(run) {
      const isNewScene = this.run && this.run.summary !== run.summary;
      this.tabs.forEach((tab, i) => (tab.ariaPressed = this.runs[i] === run));
      this.summary.replaceChildren(isNewScene ? element("mark", "", "换了场景") : "场景",
        `：${run.summary}。`);
      // 所有的说明叠在同一格里，这一格的高度就不随步数变。
      this.notes.replaceChildren(element("p", "idle", "走到带 ★ 的步骤，这里会说明原因。"),
        ...run.frames.filter(markOf).map((frame) =>
          Object.assign(element("p", markOf(frame), ...this.linked(frame.note)), { frame })));
      this.bug.replaceChildren();
      if (run.bug) {
        this.bug.append(element("small", "", `故意写错的地方（BUG=${run.bug}）`),
          PlayerParts.patch(run.patch), element("p", "", ...this.linked(run.why)));
      }
      this.board.replaceChildren();
      this.load(run, this.places[this.runs.indexOf(run)]);
    }

    drawSource() {
      const { run, frame, at } = this;
      if (at === 0) return [element("p", "hint", "点“下一步”或“播放”，也可以用 ← → 键。")];
      if (at === this.last) {
        const advice = run.bug ? "原因见下面的解释。" : "再点上面带 ✗ 的版本，看看写错了会怎样。";
        return [...frame.details, advice].map((line) => element("p", "", ...this.linked(line)));
      }
      if (!frame.file) return [element("p", "hint", "这一步没有对应的源码。")];
      return PlayerParts.source(run, frame, CONTEXT_LINES);
    }

    show(step) {
      super.show(step);
      const { run, frame, at } = this;
      const isOver = at === this.last;
      this.figure.dataset.outcome = isOver ? (run.bug ? "failed" : "passed") : "";
      for (const note of this.notes.children)
        note.ariaHidden = note.frame !== (frame.note && frame);
      this.source.replaceChildren(...this.drawSource());
      this.count.textContent = this.slider.ariaValueText =
        isOver ? "结局" : `${frame.label ?? 0} / ${parseInt(run.frames.at(-2).label)}`;
      this.jump.ariaDisabled = isOver;

      const tab = this.runs.indexOf(run);
      this.places[tab] = at;
      unlessBlocked(() => (sessionStorage[this.memory] = JSON.stringify([tab, this.places])));
    }

    go(step) {
      this.pause();
      this.show(step);
    }

    pause() {
      this.timer = clearTimeout(this.timer);
      this.play.textContent = "播放";
    }

    start() {
      this.show(this.at === this.last ? 0 : this.at + 1);
      if (this.at === this.last) return this.pause();
      const delay = this.frame.note ? NOTE_MILLISECONDS : STEP_MILLISECONDS;
      this.timer = setTimeout(() => this.start(), delay);
      this.play.textContent = "暂停";
    }
  }

  window.mountPlayer = (figure, runs) => new Watch(figure, runs);
}
