"""文件和结构体的页面：Doxygen 生成的说明，配上完整的代码、用到它的地方和回到正文的链接。"""
import re
from html import escape
from typing import Iterator

from . import blocks, doxygen, lookup, usage
from .backlinks import Backlinks
from .editions import Editions, address
from .page import Page, link
from .stage import Stage, Symbol

MEMBER = re.compile(
    r'<a id="(\w+)" name="\1"></a>\s*<h2 class="memtitle">.*?</h2>\s*'
    r'<div class="memitem">\s*<div class="memproto">(.*?)</div>'
    r'(<div class="memdoc">.*?)((?:<p class="definition">.*?)?</div>\s*</div>)',
    re.S,
)
# 成员一览表和页内目录重复；只留下结构体的，因为它们的说明在别的页面上。
SUMMARY = re.compile(r'<table class="memberdecls">(?:(?!nested-classes).)*?</table>', re.S)
# 和页框重复的链接。
REDUNDANT = re.compile(r'<p class="definition">[^\n]*中定义\.</p>|<a href="[^"]*">更多[^<]*</a>')
RELATIVE_LINK = re.compile(r' href="(?=\w+\.html)')


def definition(stage: Stage, symbol: Symbol, caption: str = "") -> str:
    code = blocks.plain_comments(stage.code_of(symbol))
    return blocks.figure(blocks.rows(lookup.highlight(stage, symbol.file, code)), caption=caption)


def listing(stage: Stage, name: str) -> str:
    """完整的源码。不用 Doxygen 的那一份：它漏掉头文件里的内联函数，也分不清同名的变量和结构体。"""

    def include(header: re.Match[str]) -> str:
        name = header[0]
        return link(stage.source_url(name), name) if name in stage.files else name

    html = lookup.highlight(stage, name, stage.files[name].text.rstrip("\n"))
    return blocks.listing(re.sub(r"(?<=#include &lt;)[^&]*", include, html))


def reword(note: str) -> str:
    """Doxygen 的译文夹着半角标点。"""
    return re.sub(r"在文件 (.*?) 行定义\.", r"定义在 \1 行。", note)


class Reference:
    """一个阶段里要写的那些页面。"""

    def __init__(self, stage: Stage, editions: Editions, backlinks: Backlinks) -> None:
        self.stage, self.editions, self.backlinks = stage, editions, backlinks

    def pages(self) -> Iterator[Page]:
        for name, file in self.stage.files.items():
            about, source = f"/{self.stage.name}/{file.page}.html", self.stage.source_url(name)
            if self.editions.sharing(about):
                views = self._views(name, about, link(about, "说明"), link(source, "完整源码"))
                yield Page(about, name, views + self._doxygen_page(about), str(file.path))
                yield Page(source, name, views + listing(self.stage, name), str(file.path))
        for struct in self.stage.structs():
            if self.editions.sharing(struct.url):
                yield self._struct_page(struct)

    def _views(self, file: str, url: str, *links: str) -> str:
        stages = usage.span(list(self.editions.sharing(url)))
        parts = [str(self.stage.files[file].path), stages, *links]
        return f'<p class="views">{"　".join(parts)}</p>'

    def _struct_page(self, struct: Symbol) -> Page:
        html = re.sub(
            '<p class="definition">.*?</p>',
            lambda note: definition(self.stage, struct) + reword(note[0]),
            self._doxygen_page(struct.url),
            count=1,
        )
        html = self._views(struct.file, struct.url) + self.backlinks.html(struct) + html
        origin = str(self.stage.files[struct.file].path)
        return Page(struct.url, f"{struct.kind} {struct.name}", html, origin)

    def _doxygen_page(self, url: str) -> str:
        html = doxygen.rejoin(doxygen.contents(self.stage.folder / "html" / address(url)))
        html = SUMMARY.sub("", REDUNDANT.sub("", html))
        html = RELATIVE_LINK.sub(f' href="/{self.stage.name}/', html)
        return MEMBER.sub(lambda found: self._member(url, *found.groups()), html)

    def _member(self, page: str, anchor: str, prototype: str, description: str, note: str) -> str:
        url = f"{page}#{anchor}"
        symbol = self.stage.by_url[url]
        code, table = definition(self.stage, symbol), ""
        if symbol.is_field:
            code = f'<div class="memproto">{prototype.replace(symbol.owner + "::", "")}</div>'
        elif symbol.kind == "enum":
            description = description.partition('<table class="fieldtable">')[0]
            table = self._constants(symbol)
        elif last := re.search(r"\\\n.*/\*\*< (.*) \*/$", self.stage.code_of(symbol)):
            # 宏里最后一个字段的注释，Doxygen 会把它接到宏自己的说明后面。
            description = description.replace(doxygen.rejoin(last[1]), "")
        return (
            f'<h3 id="{anchor}" class="section member">{symbol.name}</h3>'
            f'<div class="memitem">{self.backlinks.html(symbol)}{description}{code}'
            f"{usage.html(self.editions.sharing(url))}{table}{reword(note)}"
        )

    def _constants(self, enum: Symbol) -> str:
        """Doxygen 不列出由宏造出的常量，所以这张表自己来做。"""
        rows = "".join(
            f'<dt id="{s.url.partition("#")[2]}">{s.name}</dt><dd>{escape(s.brief)}'
            f"{self.backlinks.own_html(s)}{usage.html(self.editions.sharing(s.url))}</dd>"
            for s in self.stage.definitions()
            if s.kind == "enumvalue" and (s.file, s.line) == (enum.file, enum.line)
        )
        return f'<dl class="constants">{rows}</dl>'


def pages(editions: Editions, backlinks: Backlinks) -> Iterator[Page]:
    for stage in editions.stages:
        yield from Reference(stage, editions, backlinks).pages()
