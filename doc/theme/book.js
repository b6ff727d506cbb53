// 页框上的几样小东西：深浅色、窄屏的目录、页内目录。没有脚本，书照样能读。
"use strict";
{
  const root = document.documentElement;
  document.getElementById("theme").onclick = () => {
    root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
    localStorage.setItem("uvpool-theme", root.dataset.theme);
  };

  const menu = document.getElementById("menu");
  menu.onclick = () => menu.setAttribute("aria-expanded", document.body.classList.toggle("menu-open"));

  // 屏幕够宽时，页内目录展开在右边，并标出正读到哪一节。
  const contents = document.querySelector("details.contents");
  if (contents) {
    const wide = matchMedia("(min-width: 1240px)");
    wide.onchange = () => (contents.open = wide.matches);
    wide.onchange();
    const links = [...contents.querySelectorAll("a")];
    const headings = [...document.querySelectorAll("article .section[id]")];
    addEventListener("scroll", () => {
      const current = headings.findLastIndex((heading) => heading.getBoundingClientRect().top < 120);
      links.forEach((link, i) => link.classList.toggle("current", i === current));
    });
  }
}
