// 搜索：在正文和名字里找子串。中文不分词，所以忽略空白，“慢 I/O”和“慢I/O”是一回事。
"use strict";
{
  const root = document.documentElement.dataset.root;
  const box = document.getElementById("search");
  const list = document.getElementById("results");
  const stageOf = (url) => url.split("/").at(-2);

  // 页面上的文字一律经由这里加入，所以读者输入的内容不会被当成 HTML。
  function element(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  }

  // 全角字母当作半角；输入法打出的全角标点，两种写法都认。
  function pattern(text) {
    const literal = (s) => s.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const letters = [...text.replace(/\s/g, "")];
    return new RegExp(letters.map((c) => `(?:${literal(c)}|${literal(c.normalize("NFKC"))})`).join("\\s*"), "gi");
  }

  function excerpt(text, wanted) {
    const [found] = text.matchAll(wanted);
    if (!found) return [text.slice(0, 60)];
    const end = found.index + found[0].length;
    const before = text.slice(0, found.index).replace(/^.+(.{20})$/, "…$1");
    return [before, element("mark", found[0]), text.slice(end).replace(/^(.{44}).+/, "$1…")];
  }

  // 每个词都要出现。标题里有的排在前面，其次是出现次数多的。
  function findSections(query) {
    const whole = pattern(query);
    const words = query.split(/\s+/).map(pattern);
    const count = (text, wanted) => text.match(wanted)?.length ?? 0;
    return searchData.sections
      .filter((s) => words.every((word) => count(s.title + s.text, word)))
      .map((s) => ({ ...s, score: 100 * count(s.title, whole) + count(s.text, whole) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, 30)
      .map((s) => ({ ...s, where: s.page === s.title ? "" : s.page, detail: excerpt(s.text, count(s.text, whole) ? whole : words[0]) }));
  }

  // 一个名字在许多阶段里都有：取正在读的这个阶段的，没有就取最新的。
  function findSymbols(query) {
    const wanted = pattern(query.replace(/\(\)$/, "") || query);
    return Object.entries(searchData.symbols)
      .map(([key, urls]) => [...key.split(" "), urls])
      .filter(([name]) => name.match(wanted))
      .sort(([a], [b]) => a.length - b.length)
      .slice(0, 8)
      .map(([name, file, urls]) => {
        const url = urls.find((u) => stageOf(u) === stageOf(location.pathname)) ?? urls.at(-1);
        return { url, title: element("code", name), where: `第 ${parseInt(stageOf(url))} 阶段的 ${file}`, detail: [] };
      });
  }

  function show() {
    const query = box.value.trim();
    list.hidden = !query || !window.searchData;
    if (list.hidden) return;
    const items = [...findSymbols(query), ...findSections(query)].map(({ url, title, where, detail }) => {
      const link = element("a", element("b", title), element("small", where), element("span", ...detail));
      link.href = root + url;
      return element("li", link);
    });
    list.replaceChildren(...(items.length ? items : [element("li", `没有找到“${query}”。`)]));
  }

  function loadData() {
    document.head.append(Object.assign(element("script"), { src: root + "search-data.js", onload: show }));
  }

  box.addEventListener("focus", loadData, { once: true });
  box.addEventListener("focus", show);
  box.addEventListener("input", show);
  addEventListener("click", (event) => (list.hidden ||= event.target !== box));
  addEventListener("keydown", (event) => {
    if (event.isComposing) return; // 这时的回车和方向键是给输入法的。
    const stops = [box, ...(list.hidden ? [] : list.querySelectorAll("a"))];
    const at = stops.indexOf(document.activeElement);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "/" && at < 0) box.focus();
    else if (event.key === "Escape" && !list.hidden) list.hidden = true;
    else if (event.key === "Enter" && at === 0) stops[1]?.click();
    else if (step && at >= 0) stops[at + step]?.focus();
    else return;
    event.preventDefault();
  });
}
