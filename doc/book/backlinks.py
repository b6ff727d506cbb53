"""从定义回到讲它的那一节。

“讲它”是指用片段引了它的代码；哪一章都没引过的，退而取第一次提到它的那一节。
"""
import re
from collections import defaultdict
from html import escape
from typing import Iterable, NamedTuple

from . import snippets
from .csource import NAME
from .manuscript import Document, Fence, Heading
from .stage import Stage, Symbol


class Section(NamedTuple):
    stage: str
    url: str
    label: str


class Backlinks:
    def __init__(self, documents: Iterable[Document],
                 stages: dict[str, Stage]) -> None:
        self.quotes: dict[tuple[str, str], list[Section]] = defaultdict(list)
        self.mentions: dict[str, list[Section]] = defaultdict(list)
        for document in documents:
            if document.is_chapter:
                self._read(document, stages)

    def _read(self, document: Document, stages: dict[str, Stage]) -> None:
        chapter = f"第 {stages[document.stage].number} 章"
        section = Section(document.stage, document.url, document.title)
        for block in document.blocks[1:]:
            if isinstance(block, Fence):
                for symbol in snippets.quoted(document, block, stages):
                    self._quote(symbol, section, stages[symbol.stage])
                continue
            if isinstance(block, Heading):
                section = Section(
                    document.stage, f"{document.url}#{block.anchor}",
                    f"{chapter} · {block.text.replace('`', '')}")
            spans = " ".join(block.text.split("`")[1::2])
            for name in re.findall(NAME, spans):
                self.mentions[name].append(section)

    def _quote(self, symbol: Symbol, section: Section, stage: Stage) -> None:
        self.quotes[self._key(symbol)].append(section)
        # 结构体每长一点就再引一次；一个字段只算在它第一次出现的那一节。
        for field in stage.by_url.values():
            if field.owner == symbol.name and not self.quotes[self._key(field)]:
                self.quotes[self._key(field)].append(section)

    @staticmethod
    def _key(symbol: Symbol) -> tuple[str, str]:
        """公开的定义换了文件也还是它；私有的只在自己的文件里算数。"""
        return symbol.name, symbol.file if symbol.is_private else symbol.owner

    def html(self, symbol: Symbol) -> str:
        quotes = self.quotes[self._key(symbol)]
        is_common_word = symbol.is_field and "_" not in symbol.name
        mentions = [] if is_common_word else self.mentions[symbol.name]
        if symbol.file.startswith("demo."):  # 每个阶段的演示互不相干。
            sections = [s for s in quotes if s.stage == symbol.stage]
        else:
            sections = ([s for s in quotes if s.stage <= symbol.stage]
                        or quotes[:1] or mentions[:1])
        links = "；".join(f'<a href="{s.url}">{escape(s.label)}</a>'
                         for s in dict.fromkeys(sections))
        return links and f'<p class="backlink">讲解：{links}</p>'
