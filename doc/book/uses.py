"""一个阶段里，谁用到了谁。Doxygen 的那一份不全：它遇到宏造出的常量就不再往下记。"""
import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from . import lookup
from .stage import Stage, Symbol


class Use(NamedTuple):
    user: Symbol
    used: Symbol
    is_call: bool


@cache
def made_by(stage: Stage, user: Symbol) -> list[Use]:
    """user 的代码里用到的其他定义。"""
    html = lookup.highlight(stage, user.file, stage.code_of(user))
    links = dict.fromkeys(re.findall(r'<a href="([^"]*)">\w+</a>(\(?)', html))
    return [Use(user, stage.by_url[url], bool(call)) for url, call in links if url != user.url]


@cache
def _by_used(stage: Stage) -> dict[Symbol, list[Use]]:
    found = defaultdict(list)
    for user in stage.definitions():
        if user.kind in ("function", "define", "variable") and not user.is_field:
            for use in made_by(stage, user):
                found[use.used].append(use)
    return found


def made_of(stage: Stage, symbol: Symbol) -> list[Use]:
    """哪些函数、宏和变量用到了 symbol。"""
    return _by_used(stage)[symbol]


def users_of(stage: Stage, symbol: Symbol) -> list[Symbol]:
    return [use.user for use in made_of(stage, symbol)]


def shown_with(stage: Stage, symbol: Symbol) -> list[Symbol]:
    """读者看 symbol 的代码时，还会看到哪些定义：它的字段或常量，和它用到的。"""
    parts = [s for s in stage.definitions() if s.owner == symbol.name]
    return parts + [use.used for use in made_by(stage, symbol)]
