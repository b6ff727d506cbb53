// 播放器：一帧一帧地显示一次执行。两种玩法都是它的子类：Watch 放录好的执行，Game 让读者自己
// 走出一次执行。数据都由 doc/book/player/ 录制；文件名里的序号是加载的顺序。
"use strict";
class Player {
  static all = [];

  run; // 正在显示的执行：threads、frames、limits、sources
  at = 0; // 正在显示第几帧
  // 只要播放器在屏幕上就归它的键，和焦点在它里面才归它的键。
  nearKeys = { ArrowLeft: () => this.go(this.at - 1), ArrowRight: () => this.go(this.at + 1) };
  ownKeys = { Home: () => this.go(0), End: () => this.go(this.last) };

  constructor(figure) {
    const { element, button } = PlayerParts;
    for (const name of ["board", "caption", "notes", "source", "ticks"])
      this[name] = element("div", name);
    this.figure = figure;
    this.slider = Object.assign(element("input", ""),
      { type: "range", ariaLabel: "进度", autocomplete: "off" });
    this.slider.oninput = () => this.go(this.slider.valueAsNumber);
    this.track = element("div", "track", this.ticks, this.slider);
    this.back = button("back", this.nearKeys.ArrowLeft);
    this.forward = button("forward", this.nearKeys.ArrowRight);
    this.caption.ariaLive = this.notes.ariaLive = "polite";
    figure.tabIndex = 0;
    Player.all.push(this);
  }

  get last() { return this.run.frames.length - 1; }
  get frame() { return this.run.frames[this.at]; }

  // 换一次执行，从第 step 帧看起。
  load(run, step) {
    const { element, markOf } = PlayerParts;
    this.run = run;
    this.track.style.cssText = `--lanes: ${run.threads.length}; --frames: ${run.frames.length}`;
    this.ticks.replaceChildren(...run.frames.map((frame) =>
      element("i", [frame.thread === undefined ? "edge" : `t${frame.thread}`, markOf(frame)])));
    this.slider.max = this.last;
    this.go(step);
  }

  go(step) {
    this.show(step);
  }

  show(step) {
    const { element } = PlayerParts;
    this.at = this.slider.value = Math.max(0, Math.min(step, this.last));
    const { run, frame, at } = this;
    PlayerBoard.draw(this.board, run, frame, run.frames[Math.max(at - 1, 0)]);
    const who = frame.thread === undefined || frame.ring ? ""
      : element("b", `t${frame.thread}`, run.threads[frame.thread]);
    this.caption.replaceChildren(element("span", "", who, frame.caption));
    [...this.ticks.children].forEach((tick, i) => (tick.dataset.when = Math.sign(i - at)));
    this.back.ariaDisabled = at === 0;
    this.forward.ariaDisabled = at === this.last;
  }

  // 有多少像素在屏幕上。只露出一小半的，除非焦点在它里面，否则不算。
  presence() {
    const { top, bottom, height } = this.figure.getBoundingClientRect();
    const visible = Math.max(Math.min(bottom, innerHeight) - Math.max(top, 0), 0);
    const isMostlyVisible = visible > Math.min(height, innerHeight) / 2;
    return isMostlyVisible || this.figure.contains(document.activeElement) ? visible : 0;
  }

  // 按键归谁：有焦点的控件还看得见，就归它所在的播放器；否则归屏幕上最显眼的那个。
  static ownerOf(target, focused) {
    const { top, bottom } = target.getBoundingClientRect();
    if (focused && target !== focused.figure && top >= 0 && bottom <= innerHeight) return focused;
    return Player.all.filter((player) => player.presence() > 0)
      .sort((a, b) => b.presence() - a.presence())[0];
  }

  // 焦点要是还留在已经滚走的播放器里，就先把它带过来。
  static route(event) {
    const isChord = event.altKey || event.ctrlKey || event.metaKey ||
      (event.shiftKey && !/^\w$/.test(event.key));
    const isTaken = event.target.closest("input:not(.track *), textarea, select, pre");
    if (isChord || isTaken || event.key === "Tab") return;

    const focused = Player.all.find((player) => player.figure.contains(event.target));
    const owner = Player.ownerOf(event.target, focused);
    if (focused && focused !== owner) {
      event.target.blur();
      owner?.figure.focus({ preventScroll: true });
    }
    const isPress = event.key === " " && document.activeElement.matches("button, summary");
    const keys = { ...owner?.nearKeys, ...(focused && owner?.ownKeys) };
    const action = keys[event.key] ?? keys[event.key.toLowerCase()];
    if (!action || isPress) return;
    event.preventDefault();
    action();
  }
}
addEventListener("keydown", Player.route);
