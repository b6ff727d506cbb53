"""在浏览器里随机地走，再执行页面给出的 make step 命令：两边每一步的局面都得一样。"""
import random
import re
import subprocess

from doc.book.player.challenges import CHALLENGES
from .driver import BookTest, browser
from .playing import open_game

SEED = 1
WALKS = 2
# 照着一串随机数点到结束，记下每一步之后页面上的东西。
WALK = """
const [game, dice] = arguments;
const every = (selector, parent = game) => [...parent.querySelectorAll(selector)];
const text = (selector, parent = game) => parent.querySelector(selector)?.textContent;
const look = () => ({
  command: every(".copyable input")[1].value,
  facts: [
    ...every(".board .queue").map((queue) => `${text("small", queue)} = [${
      every(".token", queue).map((token) => token.textContent).join(", ")}]`),
    ...every(".board .counter").map((box) => `${box.firstChild.data} = ${text("b", box)}`),
    ...every(".thread").flatMap((card) =>
      every(".lock", card).map((lock) => `${lock.textContent}：${text("b", card)}`)),
    ...every(".thread:is(.ready, .running)[aria-disabled=false]")
      .map((card) => text("b", card) + text(".state", card)),
  ],
  ending: game.dataset.outcome && (text(".failure")?.slice(0, -1) ?? "顺利走完"),
  choices: every(".thread:is([aria-disabled=false], :has(.tag))").length,
});
game.querySelector(".restart").click();
const views = [look()];
for (const roll of dice) {
  if (game.dataset.outcome) break;
  // 多半不换人，否则抢占一开头就用完了。
  const cards = every(".thread[aria-disabled=false]");
  const stay = roll % 4 && cards.find((card) => card.matches(".current"));
  (stay || cards[(roll >> 2) % cards.length]).click();
  views.push(look());
}
return views;
"""


def squeezed(text):
    """终端里的文字会折行。"""
    return re.sub(r"\s", "", text)


def split(view):
    typed, command = re.fullmatch(r"echo (.*)q \| (.*)", view["command"]).groups()
    return typed.split(), command


class AgainstMakeStep(BookTest):
    def test_random_schedules_show_what_make_step_shows(self):
        dice = random.Random(SEED)
        for name in CHALLENGES:
            with self.subTest(name):
                game = open_game(name)
                walks = [
                    browser.execute_script(WALK, game, dice.choices(range(1000), k=200))
                    for _ in range(WALKS)
                ]
                self.compare(walks)

    def compare(self, walks):
        """几次执行用同一个 make step 来走，每走完一次就撤销到头。它只在有得选的地方停下。"""
        lines, wanted = [], []
        for views in walks:
            self.assertTrue(views[-1]["ending"])
            stops = [view for view in views if view["choices"] > 1 or view["ending"]]
            wanted += [(len(lines) + len(split(view)[0]), view) for view in stops]
            typed, command = split(views[-1])
            lines += typed + ["u"] * len(typed)
        output = subprocess.check_output(command.split(), input="\n".join(lines), encoding="utf-8")
        screens = re.split(r"(?m)^> ", output)
        for number, view in wanted:
            for fact in [view["ending"]] if view["ending"] else view["facts"]:
                self.assertIn(squeezed(fact), squeezed(screens[number]), view["command"])
