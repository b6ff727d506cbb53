"""定义下面的那几行：谁调用它，谁取它的地址，谁用到它。一页由几个阶段共用，所以要写明是哪些阶段。"""
from collections import defaultdict

from . import uses
from .page import link
from .stage import Stage

CALLS, ADDRESSES, OTHERS = "调用它的", "取它的地址的", "用到它的"


def span(stages: list[Stage]) -> str:
    first, last = stages[0].number, stages[-1].number
    return f"第 {first} 阶段" if first == last else f"第 {first} 至 {last} 阶段"


def relation(use: uses.Use) -> str:
    if use.used.kind != "function":
        return OTHERS
    return CALLS if use.is_call else ADDRESSES


def users(sharing: dict[Stage, str], wanted: str) -> str:
    """后来的阶段里的演示不算：它们只是碰巧用到。"""
    links: dict[str, str] = {}
    stages: dict[str, list[Stage]] = defaultdict(list)
    for index, (stage, url) in enumerate(sharing.items()):
        for use in uses.made_of(stage, stage.by_url[url]) if url in stage.by_url else []:
            if relation(use) == wanted and (index == 0 or not use.user.is_demo):
                links.setdefault(use.user.name, link(use.user.url, use.user.name))
                stages[use.user.name].append(stage)

    groups: dict[str, list[str]] = {span(list(sharing)): []}
    for name, html in links.items():
        groups.setdefault(span(stages[name]), []).append(html)
    always = "、".join(groups.pop(span(list(sharing))))
    sometimes = [f"{'、'.join(names)}（{when}）" for when, names in groups.items()]
    return "；".join(filter(None, [always, *sometimes]))


def html(sharing: dict[Stage, str]) -> str:
    """sharing 是共用这一页的各个阶段，和这个定义在其中的地址。"""
    paragraphs = ""
    for title in CALLS, ADDRESSES, OTHERS:
        if names := users(sharing, title):
            paragraphs += f'<p class="users">{title}：{names}。</p>'
    return paragraphs
