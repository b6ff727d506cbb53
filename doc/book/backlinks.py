"""从定义回到讲它的那一节。

一个定义可能被后面的阶段改写，所以先弄清眼前这一版经历了哪些阶段，再到那几章里找：
以它为题的一章和引了它的代码的一节最好，其次是正文里提到它最多的。
都没有，就取讲它的使用者的那一节。猜得不对时，作者在正确的那一节里写 <!-- explains: 名字… -->。
"""
import re
from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

from markdown_it.token import Token

from . import csource, faults, snippets, uses
from .manuscript import directive_in, words_of
from .page import link
from .scope import Scope
from .stage import Stage, Symbol

CLAIMED, QUOTED, IN_HEADING, IN_PROSE, IN_CODE, IN_PASSING = 10000, 1000, 100, 10, 2, 1
# 每章都有的这几节只是顺带提到名字。
ROUTINE = re.compile("先猜一猜|运行测试|对照 libuv|想一想|动手写|找错|再进一步|接下来")


class Section(NamedTuple):
    url: str
    label: str


def identity(symbol: Symbol) -> tuple[object, ...]:
    """公开的定义换了文件也还是它；私有的只在自己的文件里算数；各阶段的演示互不相干。"""
    file = symbol.file if symbol.is_private or symbol.is_program else None
    stage = symbol.stage if symbol.file.startswith("demo.") else None
    return symbol.name, symbol.owner, symbol.is_tag, file, stage


def code_spans(inline: Token) -> str:
    return " ".join(part.content for part in inline.children or [] if part.type == "code_inline")


def paragraph(groups: dict[str, list[Section]]) -> str:
    lines = [
        f"{title}：" + "；".join(link(*section) for section in sections)
        for title, sections in groups.items()
        if sections
    ]
    return f'<p class="backlink">{"<br>".join(lines)}</p>' if lines else ""


class Backlinks:
    def __init__(self, scopes: list[Scope], stages: dict[str, Stage]) -> None:
        self.stages = stages
        self.history: dict[tuple[object, ...], list[Symbol]] = defaultdict(list)
        for stage in stages.values():
            for symbol in stage.definitions():
                self.history[identity(symbol)].append(symbol)
        # 某个阶段的一个定义 → 那一章的每一节和它有多大关系。
        self.scores: dict[Symbol, Counter[Section]] = defaultdict(Counter)
        self.openings: dict[str, Section] = {}
        self.subjects: set[Symbol] = set()  # 写在章名里的定义
        for scope in scopes:
            if scope.document.is_chapter:
                self._read(scope)

    def sections(self, symbol: Symbol) -> list[Section]:
        """讲这一版的那几节。"""
        return self._explaining(self._versions(symbol)[-1])

    def own_html(self, symbol: Symbol) -> str:
        """没有哪一节讲它，就是空的。"""
        return paragraph({"讲解": self.sections(symbol)})

    def html(self, symbol: Symbol) -> str:
        *older, current = self._versions(symbol)
        found = self._explaining(current)
        groups = {"讲解": found} if found else {"相关": [self._nearby(current[0])]}
        groups["改写之前"] = [s for version in older for s in self._explaining(version)[:1]]
        return paragraph(groups)

    def _read(self, scope: Scope) -> None:
        document = scope.document
        section = self.openings[document.stage] = Section(document.url, document.title)
        self.subjects.update(self._named_in(document.title, scope))
        for token, inline in zip(document.tokens, [*document.tokens[1:], document.tokens[0]]):
            if token.type == "heading_open":
                label = f"第 {scope.stage.number} 章 · {words_of(inline)}"
                section = Section(f"{document.url}#{token.attrs['id']}", label)
                self._mention(words_of(inline), IN_HEADING, section, scope)
            elif token.type == "inline":
                self._mention(code_spans(token), IN_PROSE, section, scope)
            elif directive_in(token).kind == "explains":
                self._claim(directive_in(token).argument, section, scope)
            elif token.type == "fence":
                for symbol in snippets.quoted(document, token.meta["fence"], self.stages):
                    self._quote(symbol, section)

    @staticmethod
    def _named_in(text: str, scope: Scope) -> list[Symbol]:
        urls = csource.targets(text, scope.url_of)
        return [scope.stage.by_url[url] for url in urls if url in scope.stage.by_url]

    def _mention(self, text: str, score: int, section: Section, scope: Scope) -> None:
        for symbol in self._named_in(text, scope):
            self.scores[symbol][section] += IN_PASSING if ROUTINE.search(section.label) else score

    def _claim(self, names: str, section: Section, scope: Scope) -> None:
        for name in names.split():
            if not scope.stage.named(name):
                faults.report(scope.document.path, f"explains 注释里的 {name} 不是这个阶段的定义")
            for symbol in scope.stage.named(name):
                self.scores[symbol][section] += CLAIMED

    def _quote(self, quoted: Symbol, section: Section) -> None:
        stage = self.stages[quoted.stage]
        self.scores[quoted][section] += QUOTED
        for symbol in uses.shown_with(stage, quoted):
            is_alias = not symbol.owner and stage.code_of(symbol) == stage.code_of(quoted)
            self.scores[symbol][section] += QUOTED if is_alias else IN_CODE

    def _versions(self, symbol: Symbol) -> list[list[Symbol]]:
        """到 symbol 为止的每一版，各是它没有变过的那几个阶段。字段和常量只有一版。"""
        runs = groupby(
            self.history[identity(symbol)] or [symbol],
            lambda s: s.owner or self.stages[s.stage].code_of(s),
        )
        versions = [list(run) for _, run in runs]
        return [version for version in versions if version[0].stage <= symbol.stage]

    def _explaining(self, version: list[Symbol]) -> list[Section]:
        best = [(s, *top) for s in version for top in self.scores[s].most_common(1)]
        found = [self.openings[s.stage] for s in version if s in self.subjects]
        found += [section for _, section, score in best if score >= QUOTED]
        # 添上它的那一章，出现在片段里就算讲了；后面的章要在正文里提到才算。
        mentions = [
            section
            for symbol, section, score in best
            if score >= (IN_CODE if symbol is version[0] else IN_PROSE)
        ]
        return list(dict.fromkeys(found)) or mentions[:1]

    def _nearby(self, symbol: Symbol) -> Section:
        """没有哪一节讲它：由近及远地看它的使用者，再看同一个文件里的定义。"""
        stage = self.stages[symbol.stage]
        users = uses.users_of(stage, symbol)
        circles = [
            users,
            [far for near in users for far in uses.users_of(stage, near)],
            [s for s in stage.definitions() if s.file == symbol.file],
        ]
        for circle in circles:
            total = sum((self.scores[s] for s in circle), Counter[Section]())
            if total and max(total.values()) >= IN_PROSE:
                return total.most_common(1)[0][0]
        return self.openings[symbol.stage]
