// 页框上的几样小东西：深浅色、两种目录、复制按钮、记住展开的答案。没有脚本，书照样能读。
"use strict";
{
  const root = document.documentElement;
  const every = (selector, parent = document) => [...parent.querySelectorAll(selector)];
  // 读者禁用了存储时，一碰它就抛异常；那就只是记不住。
  function withStorage(use) {
    try {
      return use();
    } catch {}
  }

  // 在 file:// 下，Chromium 没有 cookie，Firefox 的 localStorage 每页各有一份，所以两处都存。
  document.getElementById("theme").onclick = () => {
    root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
    const cookie = `uvpool-theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
    withStorage(() => localStorage.setItem("uvpool-theme", root.dataset.theme));
    withStorage(() => (document.cookie = cookie));
  };

  const menu = document.getElementById("menu");
  const chapters = document.querySelector(".chapters");
  function showMenu(isOpen) {
    menu.setAttribute("aria-expanded", root.classList.toggle("menu-open", isOpen));
    const current = chapters.querySelector("[aria-current], li > div");
    chapters.scrollTop = (current?.offsetTop ?? 0) - chapters.clientHeight / 2;
  }
  menu.onclick = () => showMenu(!root.classList.contains("menu-open"));
  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || !root.classList.contains("menu-open")) return;
    showMenu(false);
    menu.focus();
  });
  document.getElementById("search").addEventListener("focus", () => showMenu(false));
  showMenu(false);

  // 屏幕够宽时，页内目录展开在右边；否则收成顶上的一条。两种都标出正读到哪一节。
  const contents = document.querySelector("details.contents");
  if (contents) {
    const wide = matchMedia("(min-width: 1240px)");
    wide.onchange = contents.querySelector("ol").onclick = () => {
      contents.open = wide.matches;
    };
    wide.onchange();
    const links = every("a", contents);
    const headings = every("article .section[id]");
    addEventListener("scroll", () => {
      const current = headings.findLastIndex((node) => node.getBoundingClientRect().top < 140);
      links.forEach((link, i) => link.classList.toggle("current", i === current));
      contents.querySelector("summary").dataset.current = links[current]?.textContent ?? "";
    });
  }

  for (const figure of navigator.clipboard ? every("figure.code:has(pre), [data-copy]") : []) {
    const button = Object.assign(document.createElement("button"), { className: "copy" });
    const say = (text) => (button.ariaLabel = text);
    const label = figure.dataset.copy ? "复制命令" : "复制";
    const code = () => every("pre", figure).map((pre) => pre.textContent).join("");
    button.onclick = () => navigator.clipboard.writeText(figure.dataset.copy ?? code())
      .then(() => say("已复制"), () => say("浏览器不让复制"))
      .then(() => setTimeout(say, 1500, label));
    say(label);
    figure.prepend(button);
  }

  every("article details").forEach((details, number) => {
    const key = `uvpool-open ${location.pathname} ${number}`;
    details.open ||= withStorage(() => sessionStorage.getItem(key)) === "true";
    details.ontoggle = () => withStorage(() => sessionStorage.setItem(key, details.open));
  });
}
