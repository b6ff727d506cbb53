// 挑战里只管显示的两块：各个线程停在哪一行，以及走过的步骤。
"use strict";
const GamePanels = (() => {
  const { element, button } = PlayerParts;
  const CONTEXT_LINES = 4;

  class Code {
    tabs = element("div", "watchers");

    constructor(source) {
      this.source = source;
    }

    // 先看刚走过的线程；它结束了，就看一个能走的。
    show(run, frame) {
      Object.assign(this, { run, frame, watched: undefined });
      this.tabs.replaceChildren("下一行：",
        ...run.threads.map((name, i) => button(`t${i}`, () => this.watch(i), name)));
      const candidates = [frame.thread, ...frame.node.moves.map((move) => move.pick)];
      this.watch(candidates.find((thread) => frame.threads[thread]?.file) ?? 0);
    }

    // 显示 thread 接下来要执行的那一行；停在附近的线程也标出来。
    watch(thread) {
      if (thread === this.watched) return;
      const { run, frame } = this;
      const place = frame.threads[thread];
      const decorate = (row, line) => {
        const badges = frame.threads.map((each, i) =>
          (each.file === place.file && each.line === line ? element("kbd", `t${i}`, i) : ""));
        row.prepend(element("s", "", ...badges));
        row.classList.toggle("marked", place.file === run.file && run.marked.includes(line));
      };
      this.watched = thread;
      [...this.tabs.children].forEach((tab, i) => (tab.ariaPressed = i === thread));
      this.source.replaceChildren(...(place.file
        ? PlayerParts.source(run, place, CONTEXT_LINES, decorate)
        : [element("p", "hint", place.text)]));
    }
  }

  // 一行可以复制的文字。
  function copyable(label) {
    const field = Object.assign(element("input", ""), { readOnly: true, ariaLabel: label });
    const copy = button("", () => navigator.clipboard.writeText(field.value).then(
      () => (copy.textContent = "已复制"), () => field.focus()), "复制");
    field.onfocus = () => field.select();
    copy.onblur = () => (copy.textContent = "复制");
    copy.hidden = !navigator.clipboard;
    return { field, row: element("div", "copyable", label, field, copy) };
  }

  class Share {
    link = copyable("链接");
    command = copyable("在终端里重放");
    log = element("ol", "log");
    details = element("details", "legend", element("summary", "", "走过的步骤，分享"),
      this.link.row, this.command.row, this.log);

    // 只有写错的代码上的走法才有 link。
    show(run, moves, link, command) {
      const typed = [run, ...moves].flatMap((each) => each.typed);
      this.link.row.hidden = this.command.row.hidden = !link;
      this.link.field.value = link;
      this.command.field.value = `echo ${[...typed, "q"].join(" ")} | ${command}`;
      this.log.replaceChildren(...moves.map(({ thread, caption }) =>
        element("li", "", element("b", `t${thread}`, run.threads[thread]), caption)));
    }
  }

  return { Code, Share };
})();
