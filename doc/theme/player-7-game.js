// 玩：读者来当调度器。画面、源码和进度条都是播放器的；这里添上走法、提示和结局。
"use strict";
const Game = (() => {
  const { element, button } = PlayerParts;
  const { after, allowed, follow, solve, nodesOf, retrace } = PlayerRules;
  const HOW_TO = "点一个线程（或者按它的数字键），它就走一步。把还能走的线程换掉，算一次抢占。";
  const LEGEND = [
    ["抢占", "把还能往下走的线程换掉；它自己走不动了再换人，不算"],
    ["0 1 2 …", "让这个线程走一步"], ["← →", "撤销，重做"], ["H", "提示"], ["R", "重来"],
    ["F", "只有一种走法时，快进到下个岔口"],
  ];

  return class extends Player {
    // host 是这一关和外界的联系：linkTo(名字, 走法) 给出链接，onWin() 记下过关。
    constructor(figure, challenge, host) {
      super(figure);
      Object.assign(this, { challenge, host, budget: challenge.preemptions });
      this.tally = element("span", "count");
      this.result = element("div", "result");
      this.result.tabIndex = -1;
      this.flaw = element("div", "flaw");
      this.code = new GamePanels.Code(this.source);
      this.share = new GamePanels.Share();
      this.back.append("← 撤销");
      this.forward.append("→");
      this.forward.ariaLabel = this.forward.title = "重做";
      Object.assign(this.ownKeys,
        { h: () => this.hint(), r: () => this.restart(""), f: () => this.skip() });
      challenge.wrong.threads.forEach((_, i) => (this.ownKeys[i] = () => this.pick(i)));

      const pictures = nodesOf(challenge.wrong).map((node) => node.picture);
      figure.ariaLabel = `挑战：${challenge.title}`;
      figure.append(
        this.flaw,
        element("div", "controls", this.tally, button("hint", this.ownKeys.h, "提示"),
          button("restart", this.ownKeys.r, "重来"), this.back, this.forward),
        this.board, this.caption, this.notes,
        element("div", "stage", this.code.tabs, this.source, this.result), this.track,
        this.share.details,
        PlayerParts.legend("图例和按键", [...PlayerBoard.symbols(pictures), ...LEGEND]));
    }

    get isWrong() { return this.run.root === this.challenge.wrong.root; }
    get moves() { return this.run.frames.slice(1, this.at + 1).map((frame) => frame.move); }
    get picks() { return this.moves.map((move) => move.pick).join(""); }

    // 回到写错的代码，照着 picks 走。
    restart(picks) {
      const { wrong } = this.challenge;
      const frames = follow(wrong, picks, this.budget);
      this.drawFlaw(wrong);
      this.load({ ...wrong, frames }, frames.length - 1);
      if (frames.length <= picks.length)
        this.say("refusal", `链接里的第 ${frames.length} 步走不通，所以停在了它前面。`);
    }

    pick(thread) {
      const { frame, run } = this;
      const move = allowed(frame, this.budget).find((each) => each.pick === thread);
      if (!frame.node.moves.length) return;
      if (!move) return this.refuse(thread);
      const frames = [...run.frames.slice(0, this.at + 1), after(frame, move)];
      this.load({ ...run, frames }, frames.length - 1);
      if (move.to.failure) this.host.onWin();
      if (move.to.moves.length) return;
      this.result.focus({ preventScroll: true });
      this.result.scrollIntoView({ block: "nearest" });
    }

    // 只有一种走法时一直往下走，直到又有得选。
    skip() {
      let moves;
      while ((moves = allowed(this.frame, this.budget)).length === 1) this.pick(moves[0].pick);
    }

    refuse(thread) {
      const { node, threads } = this.frame;
      const name = this.run.threads[thread];
      if (node.moves.some((move) => move.pick === thread))
        this.say("refusal", "没有抢占可用了。让现在这个线程接着走，或者撤销几步。");
      else if (node.question === "wake") this.say("refusal", `${name}：没有睡着，不用唤醒。`);
      else this.say("refusal", `${name}：${threads[thread].text}，现在走不了。`);
    }

    // 第一次给思路，以后指出下一步。
    hint() {
      const { run, challenge, budget } = this;
      if (!this.isWrong) return this.say("key", "这是正确的代码：规则之内，怎么走都不会出错。");
      if (!this.hasHinted) {
        this.hasHinted = true;
        return this.say("key", `${challenge.hint}再点一次，告诉你下一步。`);
      }
      const hopeful = run.frames.findLastIndex((frame, i) => i <= this.at && solve(frame, budget));
      if (hopeful < this.at) {
        return this.say("key", "从这里已经过不了关了。",
          button("step", () => this.go(hopeful), `退回 ${this.at - hopeful} 步`));
      }
      const [move] = solve(this.frame, budget);
      if (!move) return this.say("key", "已经过关了。");
      this.say("key", `下一步选 ${move.pick}：${run.threads[move.pick]}。`);
      this.cards[move.pick].classList.add("hinted");
    }

    tryCorrect() {
      const { right, guard, mend } = this.challenge;
      this.winning = this.picks;
      const { frames, stuck } = retrace(this.moves, right, this.budget);
      const end = frames.at(-1);
      const guarded = guard && frames.findLast((frame) => frame.caption.includes(guard));
      const saved = guarded || end;
      const lead = guarded || stuck === undefined ? "同样的走法，这次没有出错。"
        : `走不下去了（${right.threads[stuck]}：${end.threads[stuck].text}）。`;
      Object.assign(saved, { is_fork: true, note: lead + mend });
      this.drawFlaw(right);
      this.load({ ...right, frames }, frames.indexOf(saved));
      this.notes.scrollIntoView({ block: "nearest" });
    }

    say(kind, ...words) {
      this.notes.replaceChildren(element("p", kind, ...words));
    }

    show(step) {
      const hadFocus = this.figure.contains(document.activeElement);
      const focusedCard = this.cards?.indexOf(document.activeElement);
      super.show(step);
      const { spent } = this.frame;
      this.drawCards();
      this.drawResult();
      this.code.show(this.run, this.frame);
      const link = this.host.linkTo(this.challenge.name, this.picks);
      this.share.show(this.run, this.moves, this.isWrong && link, this.challenge.command);
      this.tally.replaceChildren(...(this.budget
        ? [`最多抢占 ${this.budget} 次`, element("small", "", `还剩 ${this.budget - spent} 次`)]
        : ["不许抢占"]));
      this.slider.ariaValueText = `第 ${this.at} 步`;

      this.prompt();
      // 有焦点的按钮也许刚被重画掉了。
      if (hadFocus && !this.figure.contains(document.activeElement))
        (this.cards[focusedCard] ?? this.figure).focus({ preventScroll: true });
    }

    prompt() {
      const { node, note } = this.frame;
      const choices = allowed(this.frame, this.budget).length;
      if (note) this.say("fork", note);
      else if (node.question === "wake") this.say("key", "不止一个线程睡着。唤醒谁？由你来挑。");
      else if (choices === 1 && this.at > 0)
        this.say("idle", "现在只有一种走法。", button("step", this.ownKeys.f, "快进到下个岔口"));
      else this.say("idle", choices ? HOW_TO : "");
    }

    // 每个线程的框就是它的按钮。
    drawCards() {
      const { node } = this.frame;
      const playable = allowed(this.frame, this.budget);
      this.cards = [...this.board.querySelectorAll(".thread")].map((box, i) => {
        const move = node.moves.find((each) => each.pick === i);
        const card = button(box.className, () => this.pick(i), element("kbd", "", i),
          ...box.childNodes);
        if (move?.cost) card.append(element("span", "tag", "抢占"));
        if (move && node.question === "wake") card.append(element("span", "tag", "唤醒它"));
        card.ariaDisabled = !playable.includes(move);
        card.onfocus = card.onmousemove = () => this.code.watch(i);
        box.replaceWith(card);
        return card;
      });
    }

    // 写错的代码，给出写错的那一行；正确的，给出改了哪里。
    drawFlaw(program) {
      const { wrong, flaw, patch } = this.challenge;
      this.figure.classList.toggle("mended", program !== wrong);
      if (program === wrong) {
        const place = { file: wrong.file, line: wrong.marked[0], calls: [] };
        const [, excerpt] = PlayerParts.source(wrong, place, 2);
        this.flaw.replaceChildren(element("p", "", element("b", "", "✗ 写错的代码"), flaw),
          element("div", "source", excerpt));
      } else {
        this.flaw.replaceChildren(element("p", "", element("b", "", "✓ 正确的代码"),
          button("step", () => this.restart(this.winning), "回到写错的代码"), this.onward()),
        PlayerParts.patch(patch));
      }
    }

    drawResult() {
      const { failure, moves } = this.frame.node;
      const actions = (...children) => element("div", "actions", ...children);
      this.figure.dataset.outcome = moves.length ? "" : failure ? "won" : "survived";
      if (moves.length) {
        this.result.replaceChildren();
      } else if (failure) {
        this.result.replaceChildren(element("b", "", "过关！"), element("p", "failure", failure),
          element("p", "", this.challenge.why),
          actions(button("primary", () => this.tryCorrect(), "在正确的代码上再走一遍"),
            this.onward()));
      } else if (this.isWrong) {
        this.result.replaceChildren(element("b", "", "程序顺利走完了"),
          element("p", "", "错误还在，只是这种交错没有碰上它。这样的错误难找，就难在这里。"),
          actions(button("primary", this.ownKeys.r, "再试一次"),
            button("", this.ownKeys.h, "提示")));
      } else {
        this.result.replaceChildren(element("b", "", "程序顺利走完了"),
          element("p", "", "正确的代码经得起这种交错。"), actions(this.onward()));
      }
    }

    onward() {
      const { next } = this.challenge;
      const link = element("a", "", next ? `下一关：${next.title}` : "全部的挑战");
      return Object.assign(link, { href: this.host.linkTo(next?.name) });
    }
  };
})();
