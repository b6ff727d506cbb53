// 播放器的零件：元素、按钮、源码、补丁和图例。
"use strict";
const PlayerParts = (() => {
  // 文字一律经由这个函数加入，不会被当成 HTML。
  function element(tag, classes, ...children) {
    const node = document.createElement(tag);
    node.className = [classes].flat().filter(Boolean).join(" ");
    node.append(...children);
    return node;
  }

  function button(classes, onclick, ...children) {
    return Object.assign(element("button", classes, ...children), { type: "button", onclick });
  }

  const markOf = (frame) => (frame.is_fork ? "fork" : frame.note ? "key" : "");

  // 浏览器会在减号后面折行，所以把 -> 包起来。
  const code = (text) =>
    text.split(/(->)/).map((part, i) => (i % 2 ? element("u", "", part) : part));

  // file 的第 line 行和上下各 context 行。decorate(那一行的元素, 行号) 可以再添些记号。
  function source(run, { file, line, calls }, context, decorate) {
    const first = Math.max(line - context, 1);
    const lines = run.sources[file].slice(first - 1, line + context);
    const indent = Math.min(...lines.filter(Boolean).map((text) => text.search(/\S/)));
    const rows = lines.map((text, i) => element("span", first + i === line && "here",
      element("i", "", first + i), ...code(text.slice(indent))));
    rows.forEach((row, i) => decorate?.(row, first + i));
    const origin = { build: "（故意写错的）", tests: "（场景）" }[file.split("/")[0]] ?? "";
    const chain = element("span", "calls", element("bdi", "", calls.join(" › ")));
    return [element("small", "", file.split("/").at(-1) + origin, chain),
      element("pre", "", ...rows)];
  }

  function patch(rows) {
    const tags = { "+": "ins", "-": "del" };
    return element("pre", "patch", ...rows.map(([number, sign, text]) => {
      const row = element(tags[sign] ?? "span", "row", sign, ...code(text));
      row.dataset.new = number;
      return row;
    }));
  }

  // entries 的每一项是 [样子, 意思]。
  function legend(title, entries) {
    const items = entries.map(([symbol, meaning]) =>
      element("li", "", element("b", "", symbol), meaning));
    return element("details", "legend", element("summary", "", title), element("ul", "", ...items));
  }

  // 浏览器不让存东西时，碰一下 localStorage 都会抛出异常；那就当作什么也没有存过。
  function unlessBlocked(useStorage) {
    try {
      return useStorage();
    } catch {
      return null;
    }
  }

  return { element, button, markOf, source, patch, legend, unlessBlocked };
})();
