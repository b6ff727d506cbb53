// 选中的请求：它的时间花在哪里，前面有谁。

const [FIRST_SHOWN, MORE_SHOWN] = [6, 100];

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children); // 字符串只会成为文字。
  return made;
}

function button(onclick, ...children) {
  return Object.assign(element("button", ...children), { onclick });
}

class Details {
  constructor(panel, pool, jumpTo) {
    Object.assign(this, { panel, pool, jumpTo });
  }

  link(i, ...label) {
    const swatch = element("i");
    swatch.style.background = this.pool.color(i);
    return button(() => this.jumpTo(i), swatch, ...label);
  }

  outcome(i) {
    const ran = `执行了 ${duration(this.pool.run(i))}`;
    return [ran, "被取消了", `${ran}，还没做完`, "还没轮到"][this.pool.state[i]];
  }

  story(i) {
    const { pool } = this, steps = [`排队 ${duration(pool.wait(i))}`, this.outcome(i)];
    if (pool.back(i) > 0) steps.push(`等循环线程 ${duration(pool.back(i))}`);
    if (pool.uncollected.has(i)) steps.push("还没轮到回调");
    return `${pool.clock(pool.queued[i])} 提交，${steps.join("，")}。`;
  }

  ahead(i) {
    const { pool } = this, { queued, started, ended } = pool, now = queued[i];
    return [
      ["提交时占着线程的", (j) => j < i && started[j] <= now && now < ended[j]],
      ["提交时已经在排队的", (j) => j < i && now < started[j]],
      ["后来却先开始的", (j) => j > i && pool.ran(j) && started[j] < started[i]],
    ].map(([heading, isMember]) => [heading, pool.where(isMember)]);
  }

  // 接着列出 count 个，返回其中的第一个。
  extend(list, members, count) {
    const { pool } = this, next = members.slice(0, count), rest = members.slice(count);
    const links = next.map((j) =>
      this.link(j, `${pool.title(j)}，${this.outcome(j)}`, element("small", pool.origin(j))));
    list.append(...links.map((link) => element("li", link)));
    if (rest.length > 0) {
      const more = element("li", button(() => {
        more.remove();
        this.extend(list, rest, MORE_SHOWN).focus();
      }, `还有 ${rest.length} 个，展开`));
      list.append(Object.assign(more, { className: "more" }));
    }
    return links[0];
  }

  group(heading, members) {
    const counts = new Map(), list = element("ul");
    for (const name of members.map((j) => this.pool.name(j)))
      counts.set(name, (counts.get(name) ?? 0) + 1);
    const tally = [...counts].map(([name, count]) => `${count} 个 ${name}`).join("、");
    this.extend(list, members, FIRST_SHOWN);
    return element("section", element("h3", `${heading}：${tally}`), list);
  }

  company(i) {
    if (!this.pool.hasDetailAt(Math.max(this.pool.queued[i], 0)))
      return element("p", "它提交的那段时间没有细节，不知道它前面有谁。");
    const groups = this.ahead(i).filter(([, members]) => members.length > 0);
    if (groups.length === 0) return element("p", "它前面没有别的请求。");
    return element("div", ...groups.map((group) => this.group(...group)));
  }

  show(i) {
    const { panel, pool } = this, hadFocus = panel.contains(document.activeElement);
    if (i < 0) return panel.replaceChildren();
    const origin = pool.origin(i) ? [element("p", "出自 ", element("code", pool.origin(i)))] : [];
    panel.replaceChildren(element("p", element("b", pool.title(i))), ...origin,
      element("p", this.story(i)), this.company(i));
    if (hadFocus) panel.focus({ preventScroll: true }); // 原来有焦点的按钮不在了。
  }
}
