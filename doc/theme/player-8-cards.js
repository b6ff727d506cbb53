// 挑战的卡片：点开才加载数据，记下过了哪些关，打开带着走法的链接。
//
// 两种格式都要一直读得懂。链接：challenges.html#v1/名字/走法，走法是每一步选的线程的编号。
// 过关的记录：一关一个键，uvpool-solved-v1-名字，值是 1。
"use strict";
{
  const { element, unlessBlocked } = PlayerParts;
  const root = new URL(document.documentElement.dataset.root || ".", document.baseURI);
  const figures = [...document.querySelectorAll(".challenge")];
  const keyOf = (figure) => `uvpool-solved-v1-${figure.dataset.name}`;

  function linkTo(name, picks = "") {
    return new URL(`challenges.html${name ? `#v1/${name}/${picks}` : ""}`, root).href;
  }

  // 在 file:// 下，Firefox 的 localStorage 每页各有一份，别的页面只看得见 cookie。
  function remember(figure) {
    figure.classList.add("solved");
    unlessBlocked(() => localStorage.setItem(keyOf(figure), 1));
    if (location.protocol === "file:")
      unlessBlocked(() => (document.cookie = `${keyOf(figure)}=1; path=/; max-age=34560000`));
  }

  function showTicks() {
    for (const figure of figures) {
      const isSolved = unlessBlocked(() => localStorage.getItem(keyOf(figure))) ||
        unlessBlocked(() => document.cookie.includes(`${keyOf(figure)}=1`));
      if (isSolved) figure.classList.add("solved");
    }
  }

  function complain(place, text) {
    document.querySelector(".complaint")?.remove();
    const message = Object.assign(element("p", "complaint", text), { role: "alert" });
    place.after(message);
    message.scrollIntoView({ block: "center" });
  }

  function open(figure, picks) {
    document.querySelector(".complaint")?.remove();
    if (figure.game) {
      figure.game.restart(picks);
      figure.focus({ preventScroll: true });
      return figure.scrollIntoView();
    }
    figure.picks = picks;
    if (figure.querySelector("script")) return;
    // 用脚本而不是 fetch：file:// 的页面不能 fetch。
    const script = document.createElement("script");
    script.src = new URL(`players/${figure.dataset.name}.js`, root);
    script.onerror = () => {
      script.remove();
      complain(figure, "这一关的数据没有加载成功，请再点一次“开始”。");
    };
    figure.append(script);
  }

  // 数据文件加载完会调用它。
  window.mountChallenge = (figure, parts) => {
    const host = { linkTo, onWin: () => remember(figure) };
    figure.game = new Game(figure, PlayerRules.unpack(parts), host);
    figure.querySelector(".open").remove();
    open(figure, figure.picks);
  };

  // 聊天软件会把句末的标点也算进链接，所以走法后面的东西不管。
  function openLink() {
    const [, version, name, picks] = location.hash.match(/^#v(\d+)\/([\w-]*)\/?(\d*)/) ?? [];
    if (!version) return;
    const figure = figures.find((each) => each.dataset.name === name);
    const title = document.querySelector("h1");
    if (version !== "1") complain(title, "这个链接来自更新的版本，这本书还读不懂它。");
    else if (!figure) complain(title, `链接里的挑战“${name}”不在这一页上，请从下面挑一个。`);
    else open(figure, picks);
  }

  if (figures.length) {
    for (const figure of figures)
      figure.querySelector(".open").onclick = () => open(figure, figure.picks ?? "");
    addEventListener("pageshow", showTicks);
    addEventListener("storage", showTicks);
    addEventListener("hashchange", openLink);
    // 链接和地址栏里的一样时，没有 hashchange。
    addEventListener("click", (event) => event.target.href === location.href && openLink());
    showTicks();
    openLink();
  }
}
