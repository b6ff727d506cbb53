"""从定义回到讲它的那一节。

一个定义可能被后面的阶段改写，所以先弄清眼前这一版是从哪个阶段开始的，再到那一章里找：
引了它的代码的一节最好，其次是正文里提到它最多的。都没有，就取讲它的使用者的那一节。
"""
import re
from collections import Counter, defaultdict
from html import escape
from itertools import groupby
from typing import Iterable, NamedTuple

from . import csource, names, snippets
from .manuscript import Document, Fence, Heading
from .stage import Stage, Symbol

QUOTED, IN_HEADING, IN_PROSE, IN_CODE = 1000, 100, 10, 2
# 每章都有的这几节只是顺带提到名字。
ROUTINE = re.compile("先猜一猜|运行测试|对照 libuv|想一想|动手写|再进一步|接下来")


class Section(NamedTuple):
    url: str
    label: str


def identity(symbol: Symbol) -> tuple[str, ...]:
    """公开的定义换了文件也还是它；私有的只在自己的文件里算数；各阶段的演示互不相干。"""
    return (
        symbol.name,
        symbol.owner,
        symbol.file * (symbol.is_private or symbol.is_demo),
        symbol.stage * symbol.file.startswith("demo."),
        "tag" * (symbol.kind == "struct"),
    )


class Backlinks:
    def __init__(self, documents: Iterable[Document], stages: dict[str, Stage]) -> None:
        self.stages = stages
        self.users = {name: names.users(stage) for name, stage in stages.items()}
        self.history: dict[tuple[str, ...], list[Symbol]] = defaultdict(list)
        for stage in stages.values():
            for symbol in stage.definitions():
                self.history[identity(symbol)].append(symbol)
        # 某个阶段的一个定义 → 那一章的每一节和它有多大关系。
        self.scores: dict[Symbol, Counter[Section]] = defaultdict(Counter)
        self.openings: dict[str, Section] = {}
        self.written: dict[Symbol, str] = {}
        for document in documents:
            if document.is_chapter:
                self._read(document)

    def _read(self, document: Document) -> None:
        scope = names.Scope(document, self.stages)
        section = self.openings[document.stage] = Section(document.url, document.title)
        for block in document.blocks:
            if isinstance(block, Fence):
                for symbol in snippets.quoted(document, block, self.stages):
                    self._quote(symbol, section)
                continue
            if isinstance(block, Heading) and block.level > 1:
                section = Section(
                    f"{document.url}#{block.anchor}",
                    f"第 {scope.stage.number} 章 · {block.text.replace('`', '')}",
                )
            score = (
                1
                if ROUTINE.search(section.label)
                else IN_HEADING
                if isinstance(block, Heading)
                else IN_PROSE
            )
            # 标题里的名字不一定带反引号。
            spans = re.findall(
                r"[A-Za-z]\w*_\w+" if isinstance(block, Heading) else "`[^`]*`", block.text, re.A
            )
            for url in csource.targets(" ".join(spans), scope.url_of):
                if url in scope.stage.by_url:
                    self.scores[scope.stage.by_url[url]][section] += score

    def _quote(self, quoted: Symbol, section: Section) -> None:
        stage = self.stages[quoted.stage]
        code = stage.code_of(quoted)
        self.scores[quoted][section] += QUOTED
        for symbol in names.used_by(stage, quoted):
            is_alias = not symbol.owner and stage.code_of(symbol) == code
            self.scores[symbol][section] += QUOTED if is_alias else IN_CODE
        for symbol in stage.definitions():
            if symbol.owner == quoted.name:
                self.scores[symbol][section] += IN_CODE

    def _versions(self, symbol: Symbol) -> list[list[Symbol]]:
        """到 symbol 为止的每一版，各是它没有变过的那几个阶段。字段和常量只有一版。"""
        runs = groupby(
            self.history[identity(symbol)] or [symbol],
            lambda s: s.owner or self.stages[s.stage].code_of(s),
        )
        versions = [list(run) for _, run in runs]
        return [version for version in versions if version[0].stage <= symbol.stage]

    def _explaining(self, version: list[Symbol]) -> list[Section]:
        best = [(symbol, *top) for symbol in version for top in self.scores[symbol].most_common(1)]
        return [
            section
            for symbol, section, score in best
            if score >= QUOTED or (symbol is version[0] and score >= IN_CODE)
        ] or [section for _, section, score in best if score >= IN_PROSE][:1]

    def _nearby(self, symbol: Symbol) -> Section:
        """没有哪一节讲它：由近及远地看它的使用者，再看同一个文件里的定义。"""
        users = self.users[symbol.stage]
        circles = [
            users[symbol],
            [far for near in users[symbol] for far in users[near]],
            [s for s in self.stages[symbol.stage].definitions() if s.file == symbol.file],
        ]
        for circle in circles:
            total = sum((self.scores[s] for s in circle), Counter[Section]())
            if best := [section for section, score in total.most_common(1) if score >= IN_PROSE]:
                return best[0]
        return self.openings[symbol.stage]

    def sections(self, symbol: Symbol) -> list[Section]:
        """讲这一版的那几节。"""
        return self._explaining(self._versions(symbol)[-1])

    def html(self, symbol: Symbol) -> str:
        *older, current = self._versions(symbol)
        if current[0] not in self.written:
            self.written[current[0]] = self._html(older, current)
        return self.written[current[0]]

    def _html(self, older: list[list[Symbol]], current: list[Symbol]) -> str:
        found = self._explaining(current)
        groups = {
            "讲解" if found else "相关": found or [self._nearby(current[0])],
            "改写之前": [s for version in older for s in self._explaining(version)[:1]],
        }
        text = "<br>".join(
            f"{title}：" + "；".join(f'<a href="{s.url}">{escape(s.label)}</a>' for s in sections)
            for title, sections in groups.items()
            if sections
        )
        return f'<p class="backlink">{text}</p>'
