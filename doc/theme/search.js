// 搜索框。查询记在地址的 q 里，后退和刷新都不会丢；结果的地址带着 mark，到了那一页再标出来。
"use strict";
{
  const MAX_LENGTH = 100;
  const { root, stage } = document.documentElement.dataset;
  const box = document.getElementById("search");
  const list = document.getElementById("results");
  const parameters = new URLSearchParams(location.search);

  // 页面上的文字一律经由这里加入，所以读者输入的内容不会被当成 HTML。
  function element(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  }

  const marked = (text, wanted) => text.split(new RegExp(`(${wanted.source})`, wanted.flags))
    .map((piece, i) => (i % 2 ? element("mark", piece) : piece));

  function excerpt({ text, code, folded }, wanted) {
    const source = [text, code].find((candidate) => candidate.match(wanted));
    if (!source && folded.match(wanted)) return ["（在折叠起来的答案里）"];
    const shown = source ?? text;
    const start = Math.max(0, shown.search(wanted) - 20);
    return marked(`${start ? "…" : ""}${shown.slice(start, start + 70)}…`, wanted);
  }

  function item(result, marks) {
    const wanted = pattern(marks);
    const [title, where, detail] =
      result.name ? [element("code", result.name), result.where, []] :
      result.names ? [result.names.join("、"), "术语表", marked(result.meaning, wanted)] :
      [result.title, result.page === result.title ? "" : result.page, excerpt(result, wanted)];
    const link = element("a", element("b", title), element("small", where),
                         element("span", ...detail));
    link.href = root + result.url;
    if (result.title) link.search = new URLSearchParams({ mark: marks.join(" ") });
    return element("li", link);
  }

  function items(query) {
    if (!window.searchData) return [element("li", "搜索的数据没有载入。按回车再试一次。")];
    if (query.length > MAX_LENGTH) return [element("li", `太长了：最多搜索 ${MAX_LENGTH} 个字。`)];
    const { marks, results } = find(query, stage);
    return results.length ? results.map((result) => item(result, marks))
                          : [element("li", `没有找到“${query}”。`)];
  }

  function remember(query) {
    const url = new URL(location);
    if (query) url.searchParams.set("q", query.slice(0, MAX_LENGTH + 1));
    else url.searchParams.delete("q");
    if (url.href !== location.href) history.replaceState(history.state, "", url);
  }

  // 数据第一次用到时才加载。失败了就忘掉这一次，下次输入时再试。
  let loading;
  const load = () => (loading ??= new Promise((resolve) => {
    const script = Object.assign(element("script"), { src: root + "search-data.js" });
    script.onload = script.onerror = () => {
      if (!window.searchData) loading = null;
      script.remove();
      resolve();
    };
    document.head.append(script);
  }));

  async function show() {
    await load();
    const query = box.value.trim();
    remember(query);
    list.hidden = !query;
    list.replaceChildren(...(query ? items(query) : []));
  }

  function dismiss() {
    list.hidden = true;
    remember("");
  }

  // 标出地址指着的那一节里的词。第一个不在屏幕上，就滚到它那里。
  function markSection(wanted) {
    const article = document.querySelector("article");
    const walker = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
    const heading = document.querySelector(".section:target");
    const texts = [];
    walker.currentNode = heading ?? article;
    while (walker.nextNode()) {
      const parent = walker.currentNode.parentElement;
      if ((parent.closest(".section[id]") ?? heading) !== heading) break;
      if (!parent.closest("svg, .player")) texts.push(walker.currentNode);
    }
    for (const text of texts) text.replaceWith(...marked(text.data, wanted));
    for (const summary of article.querySelectorAll("details:has(mark) > summary"))
      summary.parentElement.open ||= summary.textContent.startsWith("细节");
    const first = [...article.querySelectorAll("mark")].find((mark) => mark.checkVisibility());
    const isArriving = performance.getEntriesByType("navigation")[0].type === "navigate";
    if (isArriving && first?.getBoundingClientRect().bottom > innerHeight - 40)
      first.scrollIntoView({ block: "center" });
  }

  box.addEventListener("focus", () => list.hidden && show());
  // 输入法还在拼写时，框里只是拼音，不拿它去找。
  box.addEventListener("input", (event) => event.isComposing || show());
  box.addEventListener("compositionend", show);
  addEventListener("click", ({ target }) => {
    const link = target.closest("#results a");
    if (link && link.pathname + link.search === location.pathname + location.search) dismiss();
    else if (target === box) show();
    else if (!list.contains(target) && !list.hidden) dismiss();
  });
  addEventListener("keydown", (event) => {
    if (event.isComposing || event.keyCode === 229) return; // 这时的回车和方向键是给输入法的。
    const stops = [box, ...(list.hidden ? [] : list.querySelectorAll("a"))];
    const at = stops.indexOf(document.activeElement);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "/" && at < 0) {
      box.focus();
    } else if (event.key === "Escape" && !list.hidden) {
      box.focus();
      dismiss();
    } else if (event.key === "Enter" && at === 0) {
      show().then(() => list.querySelector("a")?.click());
    } else if (step && at >= 0) {
      stops[at + step]?.focus();
    } else {
      return;
    }
    event.preventDefault();
  });

  const marks = parameters.get("mark")?.slice(0, 4 * MAX_LENGTH).split(" ").map(squash);
  if (marks?.every(Boolean))
    addEventListener("load", () => requestAnimationFrame(() => markSection(pattern(marks))));
  if (parameters.has("q")) {
    box.value = parameters.get("q");
    show();
  }
}
