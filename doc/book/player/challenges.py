"""读取 challenges.ini，并给出每个挑战在页面上的卡片。"""

from configparser import ConfigParser
from dataclasses import dataclass
from html import escape
from pathlib import Path


@dataclass(frozen=True)
class Challenge:
    name: str  # 读者的链接和过关记录里有它，所以不能改
    title: str
    line: str  # 写错的是含有这些字的最后一行
    flaw: str  # 它错在哪里
    preemptions: int  # 规则：最多抢占几次
    goal: str
    hint: str
    why: str  # 过关之后：为什么会出错
    mend: str  # 在正确的代码上重走之后：它为什么不出错
    guard: str = ""  # mend 说的是字幕里含有这些字的最后一步；不写就是重走停下的那一步
    wrong: str = ""  # 代码的来历：一个写错的完整程序，
    right: str = ""  # 和它改对之后的样子；
    bug: str = ""  # 或者 tests/tools/bugs/ 里的一个名字
    scenario: str = ""  # 不写就用那个错误自己的场景
    limits: str = ""  # 有上限的计数器：“名字 上限”
    quiet: str = ""  # 一个与谜题无关的变量，不给读者看，对它的读写也不单算一步


def load() -> dict[str, Challenge]:
    parser = ConfigParser(interpolation=None)
    parser.read(Path(__file__).with_suffix(".ini"), "utf-8")
    challenges = {}
    for name in parser.sections():
        fields = {key: value.replace("\n", "") for key, value in parser[name].items()}
        preemptions = int(fields.pop("preemptions"))
        challenges[name] = Challenge(name=name, preemptions=preemptions, **fields)
    return challenges


CHALLENGES = load()


def card(name: str) -> str:
    """数据等读者点了“开始”才加载，见 doc/theme/player-8-cards.js。"""
    challenge, number = CHALLENGES[name], list(CHALLENGES).index(name) + 1
    return (
        f'<figure class="player challenge" id="challenge-{name}" data-name="{name}">'
        f'<div class="brief"><b><small>挑战 {number}</small> {escape(challenge.title)}</b>'
        f"<p>{escape(challenge.goal)}</p>"
        '<button class="open" type="button">开始</button>'
        "<noscript>这个挑战要启用 JavaScript 才能玩。</noscript></div></figure>"
    )
